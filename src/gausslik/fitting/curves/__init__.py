"""The search for the best curve."""
