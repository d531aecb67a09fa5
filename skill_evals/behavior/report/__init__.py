"""The results of `test` as Documents."""
