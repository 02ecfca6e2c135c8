"""Keep the marks: the instructor's entries, what a regrading may change, and the stored files."""
