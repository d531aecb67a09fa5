"""The scorers of an answer and of a routing case."""
