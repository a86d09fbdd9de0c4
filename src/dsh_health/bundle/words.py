"""The words of the JavaScript, which must also speak while Python cannot. They come from the gettext catalogues."""

import json
import re
from pathlib import Path
from typing import cast

from dsh_health.base.language import Language, say, speaking

_CATALOGUES = Path(__file__).parents[1] / "locale"
_BLANK = "const TRANSLATIONS = {}"


def messages_in(script: str) -> list[str]:
    """A message is one literal in single quotes, the first argument of `say` or `translatable`."""
    return re.findall(r"\b(?:say|translatable)\(\s*'([^'\\]+)'", script)


def translated(script: str, messages: list[str]) -> str:
    """`script` with its table of translations filled in, if it has one."""
    translations = {}
    for catalogue in sorted(_CATALOGUES.glob("*.mo")):
        with speaking(cast(Language, catalogue.stem)):
            translations[catalogue.stem] = {message: say(message) for message in messages}
    return script.replace(_BLANK, _BLANK.removesuffix("{}") + json.dumps(translations))
