"""Checking DSH plugin packages without running them, and listing those that are installed."""
