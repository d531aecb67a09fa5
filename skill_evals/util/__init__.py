"""Helpers that know nothing of skills."""
