"""What a tool call did: runs, reads, writes, waits, checks, and where."""
