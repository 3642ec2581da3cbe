"""Sheet codes such as K7QF-2MXD: seven characters from a hash and one that checks them."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator

# 31 characters, a prime number, so that any one wrong character or swap of two fails the check. No 0, 1, I, L or O.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_LENGTH = 8


def _check(body: str) -> str:
    return ALPHABET[sum(weight * ALPHABET.index(letter) for weight, letter in enumerate(body, 1)) % len(ALPHABET)]


def make_code(*names: object) -> str:
    number = int(hashlib.sha256(json.dumps(names, sort_keys=True).encode()).hexdigest(), 16)
    body = "".join(ALPHABET[number // len(ALPHABET) ** place % len(ALPHABET)] for place in range(_LENGTH - 1))
    return tidy_code(body + _check(body))


def tidy_code(typed: str) -> str:
    letters = re.sub(r"[\W_]", "", typed[:40].upper())
    return f"{letters[:4]}-{letters[4:]}" if letters else ""


def is_well_formed(code: str) -> bool:
    letters = code.replace("-", "")
    return len(letters) == _LENGTH and set(letters) <= set(ALPHABET) and letters[-1] == _check(letters[:-1])


def suggest(code: str, issued: Collection[str]) -> str | None:
    """The issued code that is one typing slip away."""
    return next((near for near in map(tidy_code, _slips(code.replace("-", ""))) if near in issued), None)


def _slips(letters: str) -> Iterator[str]:
    for at in range(len(letters) + 1):
        before, after = letters[:at], letters[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in ALPHABET:
            yield before + letter + after[1:]
            yield before + letter + after
