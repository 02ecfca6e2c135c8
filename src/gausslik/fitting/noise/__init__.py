"""One file for each law of the noise; `specification` chooses among them."""
