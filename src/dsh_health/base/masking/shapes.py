"""Credentials that are known by their own shape: vendors' tokens, private keys, webhooks and random words."""

import re
from collections.abc import Callable, Iterator
from functools import cache

Span = tuple[int, int]
# Given a text and the place of a hint in it, the credentials there, in order. An empty span says how far it has read.
Finder = Callable[[str, int], list[Span]]

compiled = cache(re.compile)

# Not inside a word, though the `n` of a written-out `\n` and the `D` of `%3D` are letters too.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
LONG_WORD = "[A-Za-z0-9_+/.~-]{19,}"

_VENDOR_TOKEN = rf"""(?xa){WORD_START}(?:
    (?: github_pat_ | gl(?:pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat)- | GR1348941 | ATATT3 | ATBB | dckr_[po]at_
      | pypi- | rubygems_ | CLOJARS_ | AKCp | sgp_ | sq[uap]_ | sntry[su]_ | PMAK- | lin_api_ | ntn_ | figd_ | tfp_
      | do[opr]_v1_ | HRKU- | fo1_ | fm[12][ar]?_ | nfp_ | sbp_ | sb_secret_ | pscale_[a-z]+_ | pul- | pnu_ | tskey-
      | hv[sbr]\. | dp\.(?:pt|st|sa|ct)\. | ops_ | AGE-SECRET-KEY- | sha256~ | glc_ | glsa_ | dt0c01\. | NR(?:AK|II|JS)-
      | ya29\. | GOCSPX- | 1//0 | AQVN | LTAI | AKID | AKLT | ABSK | bedrock-api-key- | bce-v3/ | p8e-
      | shp(?:at|ca|pa|ss)_ | whsec_ | sq0(?:atp|csp)- | rzp_(?:live|test)_ | FLWSECK | shippo_(?:live|test)_
      | xapp- | SG\. | xkeysib- | pplx- | xai- | nvapi- | tvly- | r8_ | lsv2_ | jina_ | pcsk_ | api_org_
    ) (?=[\w.+/-]{{0,40}}?(?:[0-9]|[a-z][A-Z])|[A-Za-z]{{20}}) [\w.+/-]{{15,}}[\w]=*
  | (?:hf|npm|gsk)_[A-Za-z0-9]{{16,}}
  | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{{16}}\w*
  | AIza[\w-]{{16,}}
  | eyJ[\w-]{{8,}}(?:\.[\w-]*){{0,4}}
  | (?:dapi|SK|key-|fc-)[0-9a-f]{{32}}\b | (?:ms|ark)-[0-9a-f]{{8}}-[0-9a-f-]{{27}}
  | [0-9a-f]{{32}}(?:-us[0-9]+|\.[A-Za-z0-9]{{16}})\b            # Mailchimp, Zhipu
  | pat[A-Za-z0-9]{{14}}\.[0-9a-f]{{64}}                         # Airtable
  | [A-Za-z0-9]{{14}}\.atlasv1\.[\w-]+                           # Terraform
  | [\w~.]{{3}}[0-9]Q~[\w~.-]{{31,}}                             # Microsoft Entra
  | [MNO][A-Za-z0-9]{{22,27}}\.[\w-]{{6}}\.[\w-]{{27,}}          # Discord
  | (?<=[0-9]{{5}}:)A[\w-]{{30,}}                                # Telegram
)"""
_RANDOM_RUNS = ("[A-Za-z0-9]{32,}=*", "[A-Za-z0-9+/]{32,}=*", "[A-Za-z0-9_-]{40,}")  # and base64, and its form for URLs
_CHECKSUM = r"(?:sha(?:1|256|384|512)[-:=]|SHA256:|h1:)"
_SAMPLE = 256  # characters that show whether a word is random


def in_long_words(text: str) -> Iterator[Span]:
    for word in compiled(f"{LONG_WORD}=*").finditer(text):
        # Most long words are names, paths and numbers.
        if not compiled("[A-Z0-9][A-Za-z]|[a-z][A-Z0-9]|[A-Za-z0-9]{16}").search(word[0]):
            continue
        start, end = word.span()
        yield from (token.span() for token in compiled(_VENDOR_TOKEN).finditer(text, start, end))
        if end - start >= 32 and not compiled(_CHECKSUM).search(text, max(0, start - 7), start + 7):
            for alphabet in _RANDOM_RUNS:
                yield from (run.span() for run in compiled(alphabet).finditer(text, start, end) if is_random(run[0]))


def is_random(word: str) -> bool:
    """Names and paths change between capitals, small letters and digits less often, and hashes have one case."""
    word = word[:_SAMPLE]
    if compiled("/[a-z]{5,}(?:/|$)").search(word) or len(set(filter(str.isalpha, word.lower()))) < 8:
        return False
    capitals, small = (sum(map(is_case, word)) for is_case in (str.isupper, str.islower))
    changes = len(compiled("[a-z]+|[A-Z]+|[0-9]+").findall(word))
    in_words = sum(map(len, compiled("[A-Z]?[a-z]{3,}").findall(word)))
    return min(capitals, small) > len(word) / 12 and changes > len(word) * 0.35 and in_words < len(word) * 0.65


def shape(pattern: str) -> Finder:
    """Finds the pattern's group, or else all that it matches."""

    def find(text: str, at: int) -> list[Span]:
        found = compiled(pattern).match(text, at)
        return [found.span(found.lastindex or 0)] if found else []

    return find


# These are masked even when short: people shorten them in examples, and logs cut them off.
_SHORT_KEY = shape(
    rf"(?a){WORD_START}[srp]k[-_](?:[A-Za-z]+[-_]){{0,3}}"
    r"(?=[A-Za-z]{20}|[\w-]{0,64}?(?:[0-9][A-Za-z0-9]{2}|[A-Za-z][0-9]{2}|[A-Z][0-9]))[\w-]{8,}"
)
_SHORT_TOKEN = shape(rf"(?a){WORD_START}(?:gh[pousr]_|xox[abcdeoprs][-.])[\w.-]{{7,}}\w")
_WEBHOOK = shape(
    r"(?a)(?:hooks\.(?:slack|zapier)\.com/[a-z]+/|/api/(?:v[0-9]+/)?webhooks/(?=[0-9]{6})|/bot/(?:v2/)?hook/"
    r"|hook\.office\.com/webhookb2/|telegram\.org/(?:file/)?bot(?=[0-9])|ftqq\.com/)([\w/@:-]{8,})"
)

FINDERS: dict[str, Finder] = {
    "-----begin": shape(r"-----BEGIN[A-Z0-9 ]{0,40}PRIVATE KEY[A-Z ]{0,9}-----(?s:.*?)(?:-----END[A-Z0-9 ]*-----|\Z)"),
    **dict.fromkeys(("sk-", "sk_", "rk_", "pk-", "pk_"), _SHORT_KEY),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "xox"), _SHORT_TOKEN),
    **dict.fromkeys(("hooks.", "hook.office", "/api/", "/bot/", "telegram.org", "ftqq.com"), _WEBHOOK),
}
