"""One file for each course platform."""
