"""Candidates for the ground truth: their diagnosis, review and promotion."""
