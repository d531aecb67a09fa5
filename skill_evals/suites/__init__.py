"""Test cases for skills: one model, and a reader for each file format."""
