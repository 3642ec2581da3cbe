"""What a workflow did, and what the instructor should do next."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from grader.core.languages import Language
from grader.core.messages import Message, Voice, say

Location = str | PathLike[str]
OUTPUT = Path("output")
_LISTED = 30


@dataclass
class Summary:
    language: Language
    path: Path  # the file or folder that was written
    counts: dict[str, int] = field(default_factory=dict)
    done: list[Message] = field(default_factory=list)
    attention: list[Message] = field(default_factory=list)  # what needs the instructor
    next: list[Message] = field(default_factory=list)

    def __str__(self) -> str:
        voice = Voice(self.language)
        sections = ["\n".join(map(voice, self.done))]
        if self.attention:
            sections.append(
                voice.say("workflows.attention") + "".join(f"\n  - {voice(each)}" for each in self.attention)
            )
        if self.next:
            sections.append(
                voice.say("workflows.next") + "".join("\n  " + voice(each).replace("\n", "\n  ") for each in self.next)
            )
        return "\n\n".join(sections)


def abridge(messages: list[Message]) -> list[Message]:
    """The start of a long list, for one that is in the report in full."""
    return (
        messages
        if len(messages) <= _LISTED
        else [*messages[:_LISTED], say("workflows.more", count=len(messages) - _LISTED)]
    )
