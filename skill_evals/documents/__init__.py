"""Bytes to text, and text to YAML, JSON, TOML and Markdown that know their positions."""
