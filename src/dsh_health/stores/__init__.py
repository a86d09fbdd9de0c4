"""Where logs are kept: files, ZIP archives and SQLite databases. Nothing here ever writes to them."""

from dsh_health.stores.discovery import discover
from dsh_health.stores.log import Discovery, Log

__all__ = ["Discovery", "Log", "discover"]
