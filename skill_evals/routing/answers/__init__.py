"""What a model said about the close calls, kept so that routing can use it offline."""
