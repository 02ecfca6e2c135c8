"""The kinds of value that a line can have, and their arithmetic."""
