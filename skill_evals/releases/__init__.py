"""Versions and changelogs: checking them against a git base, and bumping them."""
