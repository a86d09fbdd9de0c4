class HealthError(Exception):
    """A failure that the user can act on. Its message names the file and the cause, and needs no traceback."""
