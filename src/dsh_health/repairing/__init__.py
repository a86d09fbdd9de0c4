"""Every rule by which DSH 0.2.1 opens a log, each with its remedy: checking a log is mending a copy of it."""
