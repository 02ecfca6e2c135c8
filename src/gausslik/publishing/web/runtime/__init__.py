"""The checker in the reader's browser: the Python that runs there, and how it gets there."""
