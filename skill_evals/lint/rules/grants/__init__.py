"""Grants and hooks that silently do nothing, or too much."""
