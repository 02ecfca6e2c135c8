"""The Fit, its intervals and how it prints."""
