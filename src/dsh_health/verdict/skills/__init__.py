"""Procedures that keep succeeding, distilled into skills that DSH loads."""
