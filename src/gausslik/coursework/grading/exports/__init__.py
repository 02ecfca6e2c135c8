"""Marks for use elsewhere: a platform's gradebook, a term's totals and Gradescope."""
