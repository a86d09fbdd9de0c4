"""Rules that are checked, against a project's files and against what the agent really did."""
