"""Results in, text out. Nothing here knows of the command line or reads a log."""
