"""Mocks, through each agent's own hook."""
