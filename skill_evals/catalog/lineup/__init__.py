"""The skills that an agent finds, in its order, and how much of each its model is shown."""
