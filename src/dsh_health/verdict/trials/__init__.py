"""Repeatable cases, run on the user's real DSH, and the comparison of two sets of them."""
