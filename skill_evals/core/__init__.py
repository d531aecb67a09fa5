"""Types and helpers that every layer shares. Standard library only."""
