"""The files under `.test/`."""
