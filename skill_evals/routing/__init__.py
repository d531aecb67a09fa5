"""Which skill a prompt reaches, by TF-IDF cosine over what the agent sees of each skill."""
