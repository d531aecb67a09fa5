"""The `ask` command: a model settles the prompts on which the scorer is unsure."""
