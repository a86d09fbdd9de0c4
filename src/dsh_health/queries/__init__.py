"""Questions about sessions, answered as plain data."""
