"""What we are measured against, each importing only what it needs: `python baselines.py NAME LIST_OF_FILES`."""

import sys


def decompress(paths):
    import zstandard

    decompressor, buffer, size = zstandard.ZstdDecompressor(), bytearray(1 << 18), 0
    for path in paths:
        with open(path, "rb") as file:
            stream = decompressor.stream_reader(file, read_across_frames=True)
            while count := stream.readinto(buffer):
                size += count
    print(size)


def fetch(paths):
    import sqlite3
    from pathlib import Path

    import zstandard

    decompressor, size = zstandard.ZstdDecompressor(), 0
    query = "SELECT seq, type, time, data, surface_op, ignorable FROM events WHERE session_id = ? ORDER BY seq"
    for path in paths:
        database = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)
        for session in database.execute("SELECT id FROM sessions").fetchall():
            for row in database.execute(query, session):
                size += len(decompressor.decompress(row[3]) if type(row[3]) is bytes else row[3])
    print(size)


def duckdb(paths):
    import duckdb

    query = """
        SELECT sum(data.usage.inputTokens), sum(data.usage.cacheReadTokens), sum(data.usage.outputTokens)
        FROM read_json(?, format = 'newline_delimited', compression = 'zstd', filename = true, columns = {
            type: 'VARCHAR',
            data: 'STRUCT(usage STRUCT(inputTokens BIGINT, outputTokens BIGINT, cacheReadTokens BIGINT))'})
        GROUP BY filename
    """
    # Written into the query, since binding a parameter makes DuckDB import numpy.
    files = "[" + ",".join("'" + path.replace("'", "''") + "'" for path in paths) + "]"
    duckdb.execute("SET enable_progress_bar = false")
    rows = duckdb.execute(query.replace("?", files)).fetchall()
    print([sum(filter(None, column)) for column in zip(*rows, strict=True)])


if __name__ == "__main__":
    with open(sys.argv[2], encoding="utf-8") as listing:
        {"decompress": decompress, "fetch": fetch, "duckdb": duckdb}[sys.argv[1]](listing.read().splitlines())
