"""The code in an answer: finding it, and checking it without running it."""
