"""YAML that keeps its positions: reading it, and editing it without a rewrite."""
