"""Which settings file counts."""

from pathlib import Path

from dsh_health.base.language import Language
from dsh_health.base.settings import Settings

CONFIG_NAME = "dsh-health.toml"


def nearest_config(folder: Path) -> Path | None:
    candidates = (above / CONFIG_NAME for above in (folder, *folder.parents))
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def load_settings(path: Path | None = None, *, language: Language = "en", currency: str | None = None) -> Settings:
    """With no `path`, the nearest dsh-health.toml from the working directory upward counts, if there is one."""
    if path is None:
        path = nearest_config(Path.cwd())
    settings = Settings(language)
    if path is not None:
        from dsh_health.base.settings_file import read_settings

        settings = read_settings(path, settings)
    return settings._replace(currency=currency.upper()) if currency else settings
