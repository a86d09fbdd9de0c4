"""Checking DSH plugin packages without running them, and listing those that are installed."""

from pathlib import Path

OWN_PACKAGE = Path(__file__).parents[2] / "bundle" / "plugin"
