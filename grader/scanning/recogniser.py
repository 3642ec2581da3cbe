"""Running the recogniser on one line of writing."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import yaml
from numpy.typing import NDArray

from grader.scanning.aligning import Darkness
from grader.scanning.model import CHARACTERS

HEIGHT = 48  # pixels
Frames = NDArray[np.float32]  # for each slice of the line from left to right, the chance of each character


class Recogniser:
    def __init__(self, weights: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # pages are shared among processes
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
        self.characters: list[str] = ["", *_characters(self._session, weights), " "]

    def frames(self, line: Darkness) -> Frames:
        batch = np.broadcast_to(1 - 2 * line, (1, 3, *line.shape)).astype(np.float32)
        return np.asarray(self._session.run(None, {self._session.get_inputs()[0].name: batch})[0][0], np.float32)


def _characters(session: Any, weights: Path) -> list[str]:
    """They are listed in the model or beside it."""
    if listed := session.get_modelmeta().custom_metadata_map.get("character"):
        return list(listed.rstrip("\n").split("\n"))
    settings = yaml.safe_load(weights.with_name(CHARACTERS).read_bytes())
    return list(map(str, settings["PostProcess"]["character_dict"]))


@cache
def recogniser(weights: Path) -> Recogniser:
    return Recogniser(weights)
