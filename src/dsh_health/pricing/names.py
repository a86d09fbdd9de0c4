"""Model ids and provider names, as gateways and their users write them."""

import re
from collections.abc import Iterator

_ROUTE = re.compile(
    r"^.*/|^(?:\[[^]]*]|【[^】]*】|(?!ft:)[a-z]+:(?=[a-z]+[-\d]))|^(?:(?:us|eu|apac|global)\.)?anthropic\."
)
_TAG = re.compile(r"\s*(?:\[[^]]*]|\([^)]*\))$")
_JOINT = re.compile(r"[-._:@\s]+|(?<=\d)p(?=\d)|(?<=[a-z])(?<!\dp)(?=\d)")
_SELLER = re.compile(  # as in "zai-org-glm-5" and "doubao-seed-2"
    r"^(?!ft-)[a-z]+(?:-ai|-org)?-(?=(?:claude|deepseek|gemini|glm|gpt|grok|kimi|mimo|minimax|nemotron|seed)-)"
)
_VERSION_FIRST = re.compile(r"^claude-([4-9](?:-\d)?)-([a-z]+)")
_MONTH_DAY = r"(?:0[1-9]|1[0-2])-?(?:0[1-9]|[12]\d|3[01])"
SNAPSHOT = re.compile(rf"-(?:(?:20\d\d-?|2\d)?{_MONTH_DAY}|preview)$")
# These name a snapshot, a setting or a way of serving. Any other ending, such as "-mini" or "-fast", is another model.
_SAME_MODEL = re.compile(
    rf"{SNAPSHOT.pattern}|-(?:latest|ga|instruct|(?:no-?|non-)?think(?:ing)?|minimal|low|medium|x?high|1-?m|\d+k|"
    r"(?:nv|mx)?fp-[48]|int-4|tee|cloud|nitro|floor|exacto|free|v-1-0)$"
)

_SERVERS = re.compile(
    r"ollama|lm-?studio|llama-?(?:cpp|server|swap|file)|vllm|sglang|kobold|gpt-4all|tabby-?api|xinference|localai|"
    r"localhost|127-0-0-1|self-?host|本地|本机|(?:^|-)(?:local|o?mlx|jan|exo|lemonade|ds-4)(?:-|$)"
)
_RELAYS = re.compile(r"cloud|prox|relay|gateway|router|bridge|(?:new|one|2)-?api|litellm|中转|代理|网关")
_OWN_WEIGHTS = re.compile(r"gguf|(?:^|[-._:/])(?:i?q\d_\w+|mlx|\dbit)(?:$|[-._:/])|:\d+(?:\.\d+)?b\b|^(?:/|[a-z]:\\)")
_CLOSED_WEIGHTS = re.compile(r"(?:claude|gemini|grok|gpt-\d)")


def plain(name: str) -> str:
    """Letter case and punctuation aside: "GLM5.2" and "glm-5p2" are both "glm-5-2"."""
    return _JOINT.sub("-", name.lower()).strip("-")


def bare(model: str) -> str:
    """Without the route before it or a tag after it: "hf:zai-org/GLM-5.2[1m]" is "glm-5-2"."""
    name = _SELLER.sub("", plain(_ROUTE.sub("", _TAG.sub("", model.lower().strip()))))
    return f"kimi-{name}" if re.match(r"k-\d", name) else _VERSION_FIRST.sub(r"claude-\2-\1", name)


def spellings(model: str) -> Iterator[str]:
    """The names that a price list may have for the model, the most exact first."""
    name, shortened = bare(model), 1
    while name and shortened:
        yield name
        name, shortened = _SAME_MODEL.subn("", name)


def is_free(model: str) -> bool:
    return bare(model).endswith("-free")


def is_local(provider: str, model: str) -> bool:
    """A log has no address, so the names must tell. A relay on the user's machine still leads to someone's bill."""
    name, bare_model = plain(provider), bare(model)
    if _RELAYS.search(name) or bare_model.endswith("-cloud") or model.startswith("hf:"):
        return False
    if _OWN_WEIGHTS.search(model.lower()):
        return True
    return bool(_SERVERS.search(name)) and not _CLOSED_WEIGHTS.match(bare_model)
