"""Changes to an input: blind ones, and ones that keep JSON valid so that they reach deeper."""

import re
from pathlib import Path

MOST_BYTES = 24_000
NUMBERS = [b"%d" % (2**power + off) for power in (0, 7, 16, 31, 32, 40, 53, 62, 63, 64) for off in (-1, 0)]
VALUES = [*NUMBERS, b"-1", b"1e999", b"0.5", b"-", b"null", b"true", b'""', b"[]", b"{}", b"[[1,9],3]", b'"\\ud83d"']
PIECES = [b"\\u", b"\\ud83d\\ude00", b"\\n", b"\r\n", *(bytes([byte]) for byte in b'"\\\n{}[],: \0')]
PIECES += [b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18", b"\xef\xbb\xbf", b"\xff", b"\x80", b"\xe4\xb8", b"\x1d", b"\x1e"]
_VALUE = re.compile(rb'(?<=[:,\[\x1f])(?:-?\d+|"(?:[^"\\]|\\.)*"|true|false|null|\{[^{}]*\}|\[[^\[\]]*\])')

# Coverage cannot guess a long constant, so the decoder's own string literals are the dictionary.
_SOURCE = b"".join(path.read_bytes() for path in sorted((Path(__file__).parents[1] / "ext").rglob("*.pyx")))
WORDS = sorted({literal for literal in re.findall(rb'"([^"\n]*)"', _SOURCE) if 0 < len(literal) < 50})


def _span(data, rng):
    start = rng.randint(0, len(data))
    return start, min(len(data), start + rng.randint(0, 2 ** rng.randint(0, 9)))


def _blind(data, other, rng):
    start, end = _span(data, rng)
    before, inside, after = data[:start], data[start:end], data[end:]
    match rng.randrange(8):
        case 0:
            return before + bytes(byte ^ 1 << rng.randrange(8) for byte in data[start : start + 1]) + data[start + 1 :]
        case 1:
            return before + rng.randbytes(len(inside[:4])) + inside[4:] + after
        case 2:
            return before + after
        case 3:
            return before
        case 4:
            return before + inside * rng.choice((2, 3, 70, 1100)) + after
        case 5:
            return before + other[slice(*_span(other, rng))] + after
    return before + rng.choice(rng.choice((PIECES, WORDS, NUMBERS))) + inside + after


def _value(data, other, rng):
    found = _VALUE.search(data, rng.randint(0, len(data)))
    if not found:
        return data
    borrowed = _VALUE.search(other, rng.randint(0, len(other)))
    words = b"".join(rng.choice(rng.choice((WORDS, NUMBERS, [b" ", b"\\n", b":", b"."]))) for _ in range(6))
    choices = (rng.choice(VALUES), b'"%s"' % rng.choice(WORDS), b'"%s"' % words, b"%d" % rng.randrange(40))
    added = b'%s,"%s":%s' % (found[0], rng.choice(WORDS), rng.choice(choices))
    return data[: found.start()] + rng.choice((*choices, added, (borrowed or found)[0])) + data[found.end() :]


def _line(data, other, rng):
    separator = b"\x1e" if b"\x1f" in data else b"\n"
    rows = data.split(separator)
    at = rng.randrange(len(rows))
    rows[at : at + rng.randrange(2)] = rng.choices(rng.choice((rows, other.split(separator))), k=rng.randrange(3))
    return separator.join(rows)


def mutate(data, other, rng):
    """`data` after a few changes, which may borrow from `other`."""
    for _ in range(rng.choice((1, 1, 2, 3, 6))):
        data = rng.choice((_blind, _blind, _value, _value, _line))(data, other, rng)[:MOST_BYTES]
    return data
