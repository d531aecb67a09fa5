"""The flags and JSON shapes of the scripts in `scripts/`, which repositories already depend on."""
