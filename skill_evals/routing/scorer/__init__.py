"""TF-IDF cosine over stemmed tokens. It knows skills only as names and descriptions."""
