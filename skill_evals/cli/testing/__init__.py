"""The parts of `skill-evals test`."""
