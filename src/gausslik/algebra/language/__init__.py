"""Text to tree, and tree to LaTeX."""
