"""The results as Documents, which every output format can render."""
