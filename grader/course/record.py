"""The base of everything that grader stores or returns."""

import json
from collections.abc import Mapping
from typing import Any, Final

from pydantic import BaseModel, ConfigDict

FORMAT: Final = 2


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


def readable_json(data: Mapping[str, Any]) -> str:
    """A line for each key and for each item of a list: easy to search and compare, and quick to write."""

    def line(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    def block(value: object) -> str:
        return "[\n  " + ",\n  ".join(map(line, value)) + "\n ]" if isinstance(value, list) and value else line(value)

    return "{\n" + ",\n".join(f" {line(key)}: {block(value)}" for key, value in data.items()) + "\n}\n"
