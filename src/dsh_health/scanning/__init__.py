"""Many logs at once: threads, the cache, a cluster, copies, families, and finding one session."""
