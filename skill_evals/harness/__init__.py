"""Driving an agent through one case, and scoring what it did."""
