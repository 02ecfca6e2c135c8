"""Tree to proof: the normal form, calculus, optima and matrices."""
