"""Paths into a JSON answer, such as ("iterations", 0, "clusters"), and their names in forms."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote

Path = tuple[str | int, ...]
_LARGEST_INDEX = 3  # digits


def nest(leaves: Iterable[tuple[Path, object]]) -> dict[str, Any]:
    """Build the JSON object that has each value at its path."""
    root: dict[Any, Any] = {}
    for path, value in leaves:
        node = root
        for part in path[:-1]:
            if not isinstance(node.get(part), _Branch):
                node[part] = _Branch()
            node = node[part]
        node[path[-1]] = value
    return {key: _close(value) for key, value in root.items()}


class _Branch(dict[Any, Any]):
    pass


def _close(node: object) -> object:
    if not isinstance(node, _Branch):
        return node
    if all(isinstance(key, int) for key in node):
        return [_close(node.get(index)) for index in range(max(node) + 1)]
    return {str(key): _close(value) for key, value in node.items()}


def field_name(path: Path) -> str:
    """The path as one word. A dot would nest a PDF field, and a label made of digits must not pass for an index."""

    def encode(part: str) -> str:
        text = quote(part, safe="").replace(".", "%2E")
        return f"%{ord(text[0]):X}{text[1:]}" if text.isdigit() else text

    return "/".join(str(part) if isinstance(part, int) else encode(part) for part in path)


def field_path(name: str) -> Path:
    return tuple(
        int(part) if part.isdecimal() and len(part) <= _LARGEST_INDEX else unquote(part) for part in name.split("/")
    )
