"""Rules on skills, the engine that runs them, and the contract's view of the outcome."""
