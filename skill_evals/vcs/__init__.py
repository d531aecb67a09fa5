"""Git, through GitPython's command layer: the base, what changed since, and a commit's files."""
