"""Solvers, the Fit that they return, formulas and model comparison."""
