"""One file for each law of the noise; `laws` chooses among them."""
