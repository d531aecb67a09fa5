"""Models as judges and as simulated users."""
