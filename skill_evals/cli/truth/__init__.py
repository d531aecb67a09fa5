"""The flags and subcommands of `skill-evals truth`."""
