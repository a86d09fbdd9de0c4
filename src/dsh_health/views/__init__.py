"""What each command shows. Nothing here knows of the command line or reads a log."""
