"""Skills on real agents: running a case, grading it, and keeping the history."""
