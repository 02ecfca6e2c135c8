"""Values at a point, and the search for counterexamples."""
