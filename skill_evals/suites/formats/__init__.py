"""The formats of case files."""
