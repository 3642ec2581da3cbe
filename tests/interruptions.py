from contextlib import contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import patch


class Interrupted(BaseException):
    pass


@contextmanager
def stopping_at(step):
    """Stop the program just before its nth file would have been put in place."""
    replace, steps = Path.replace, count(1)

    def stopping(path, target):
        if next(steps) == step:
            raise Interrupted
        return replace(path, target)

    with patch.object(Path, "replace", stopping):
        yield
