"""What an agent finds from the working directory: a module for each agent. It only reads."""
