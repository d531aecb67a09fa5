"""The results as Scorecards, which every output format can render."""
