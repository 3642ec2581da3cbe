"""The colours of palette.css, for figures."""

import re

from grader.core.languages import TEMPLATES

_COLOURS = dict(re.findall(r"--([\w-]+): (#\w{6})", (TEMPLATES / "css" / "palette.css").read_text(encoding="utf-8")))
INK, SOFT, GUIDE, FAINT, WHITE, ACCENT = (
    _COLOURS[name] for name in ("ink", "soft", "guide", "faint", "white", "accent")
)
SERIES = [colour for name, colour in _COLOURS.items() if name.startswith("series-")]
