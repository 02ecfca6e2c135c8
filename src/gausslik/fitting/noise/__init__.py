"""One file for each law of the noise; `options` chooses among them."""
