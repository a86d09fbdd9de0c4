"""The thresholds that the rules declare. Written by `make rule-tables`."""

# The least whole number that each may be, or None for a share.
LEAST: dict[str, int | None] = {
    "acknowledgements": 1,
    "cache_miss_rate": None,
    "cache_miss_tokens": 1,
    "compaction_failures": 1,
    "degenerate_bytes": 1,
    "drift_calls": 2,
    "empty_calls": 2,
    "idle_rounds": 1,
    "known_reads": 2,
    "long_wait_minutes": 1,
    "repeat_calls": 2,
    "retries": 1,
    "retry_rate": None,
    "reworded_looks": 2,
    "same_failures": 2,
    "same_writes": 2,
    "silence_minutes": 1,
    "sparse_stale_calls": 1,
    "sparse_stale_window": 1,
    "stale_calls": 2,
    "stale_window": 2,
    "timeout_rate": None,
    "tool_error_rate": None,
    "tool_errors": 1,
}
