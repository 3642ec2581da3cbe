"""Where the pretrained recogniser comes from: PaddleOCR's PP-OCRv6, small, under the Apache licence."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from grader.core.errors import GraderError
from grader.core.messages import say

FOLDER_VARIABLE = "GRADER_RECOGNISER"
_REPOSITORY, _REVISION = "PaddlePaddle/PP-OCRv6_small_rec_onnx", "b8f84f0b80c529de40b4fbb3544b84fa7233a513"
_WEIGHTS, CHARACTERS = "inference.onnx", "inference.yml"


def weights() -> Path:
    """From the folder that the user names, or else from its makers on the Hugging Face Hub, once."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        if not all(Path(folder, name).is_file() for name in (_WEIGHTS, CHARACTERS)):
            raise _unavailable()
        return Path(folder, _WEIGHTS)
    return _copy_for_tests() or _downloaded()


def _copy_for_tests() -> Path | None:
    """The extra `dev` brings one."""
    package = find_spec("rapidocr")
    path = Path(package.origin).parent / "models" / "PP-OCRv6_rec_small.onnx" if package and package.origin else None
    return path if path and path.is_file() else None


def _downloaded() -> Path:
    """At a fixed revision, a file that was downloaded before is found without the network."""
    from huggingface_hub import hf_hub_download

    with suppress(Exception):  # its errors come from whichever HTTP library it uses
        hf_hub_download(_REPOSITORY, CHARACTERS, revision=_REVISION)
        return Path(hf_hub_download(_REPOSITORY, _WEIGHTS, revision=_REVISION))
    raise _unavailable()


def _unavailable() -> GraderError:
    return GraderError(
        say("paper.no_recogniser", model=_REPOSITORY, files=[_WEIGHTS, CHARACTERS], variable=FOLDER_VARIABLE)
    )
