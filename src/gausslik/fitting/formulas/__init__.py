"""A formula and a table, turned into X and y."""
