"""The scorers of an answer, and the gates on their means."""
