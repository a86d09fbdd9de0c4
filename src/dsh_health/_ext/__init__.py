"""The compiled decoder. Its sources are in `ext/`."""
