"""From logs to summaries: batches and threads, the cache, one session in depth, and live logs."""
