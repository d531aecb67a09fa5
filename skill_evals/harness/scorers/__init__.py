"""From a transcript to a verdict on each expectation."""
