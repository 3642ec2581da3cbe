"""JSON as students type it, with curled quotes, comments, trailing commas, and bare labels, fractions and decimals.

Each of those is respelt as strict JSON on the same line. Nothing is ever added to mend a truncated file.
"""

import json
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from itertools import accumulate
from typing import Any

from grader.core import limits
from grader.core.errors import Unreadable
from grader.core.messages import say

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?', re.DOTALL)
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?|true|false|null")
_TOKEN = re.compile(
    r"""(?P<quoted>"(?:[^"”“\\\n]|\\.|[”“](?![ \t]*[,:\]}\r\n]))*["”“]?
                  |[“”„«][^"“”»\n]*["“”»]?
                  |['‘’](?:[^'‘’\n]|['’](?=\w))*['‘’]?)
      |(?P<comment>//[^\n]*|\#[^\n]*|/\*.*?(?:\*/|\Z))
      |(?P<comma_decimal>:[ \t]*[-−]?[0-9]+,[0-9]+(?=[ \t]*[,}\r\n]))
      |(?P<bare>(?:\([^()\n"]{0,200}\)|/(?![/*])|[^\s{}\[\],:"“”/\#])(?:\([^()\n"]{0,200}\)|/(?![/*])|[^\n{}\[\],:"“”/\#])*)
      |(?P<space>\s+)
      |(?P<mark>.)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Repeated:
    """Stands for the value of a key that was given twice, differently."""

    key: str

    def error(self) -> Unreadable:
        return Unreadable(say("input.repeated_key", key=self.key))

    def __str__(self) -> str:
        return f"{self.key} × 2"


def loads(text: str) -> Any:
    """Parse JSON, with every number as a Decimal."""
    try:
        return _strict(text)
    except json.JSONDecodeError:
        pass
    try:
        return _strict(_respell(text))
    except json.JSONDecodeError as error:
        truncated = error.pos >= len(error.doc.rstrip())
        line = min(error.lineno, text.rstrip().count("\n") + 1)
        raise Unreadable(say("input.json_ends" if truncated else "input.json_broken", line=line)) from None


def _strict(text: str) -> Any:
    brackets = re.findall(r"[][{}]", _STRING.sub("", text))
    if max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0) > limits.NESTING:
        raise Unreadable(say("input.too_deep", limit=limits.NESTING))
    return json.loads(
        text, parse_float=_number, parse_int=_number, parse_constant=Decimal, object_pairs_hook=_object, strict=False
    )


def _number(text: str) -> Decimal:
    try:
        return Decimal(text)
    except InvalidOperation:  # an exponent of twenty digits
        return Decimal("Infinity")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        found[key] = Repeated(key) if key in found and found[key] != value else value
    return found


def _respell(text: str) -> str:
    pieces: list[str] = []
    last = None  # where the last piece that is neither space nor comment stands
    for token in _TOKEN.finditer(text):
        kind, piece = token.lastgroup, token[0]
        if kind in ("space", "comment"):
            pieces.append("\n" * piece.count("\n") or " ")
            continue
        if kind == "quoted" and len(piece) > 1 and piece[-1] in "\"“”»'‘’":
            piece = f'"{piece[1:-1]}"' if piece[0] == '"' else json.dumps(piece[1:-1])
        elif kind == "comma_decimal":
            piece = ":" + json.dumps(piece[1:].strip())
        elif kind == "bare":
            word = piece.strip()
            piece = word.lower() if _NUMBER.fullmatch(word.lower()) else json.dumps(word)
        elif last is not None and piece in "]}" and pieces[last] == ",":
            pieces[last] = ""
        elif last is not None and piece == ":" and _NUMBER.fullmatch(pieces[last]):
            pieces[last] = f'"{pieces[last]}"'
        last = len(pieces)
        pieces.append(piece)
    return "".join(pieces)
