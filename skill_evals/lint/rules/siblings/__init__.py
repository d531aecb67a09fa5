"""What skills and settings say of other skills, and copies of one skill."""
