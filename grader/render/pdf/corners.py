"""Drawing a worksheet's page codes and rings."""

import re
from functools import lru_cache
from typing import cast

import zxingcpp

from grader.course.issuing.page_codes import CODE_SIDE, RING_RADII, PageCode, code_origins, ring_centres
from grader.course.manifest import BoxMap
from grader.render.figures.drawing import Circles, Pen
from grader.render.pdf import ink

_DARK_RUN = re.compile(rb"\0+")


def corners(sheet: str, page: int, boxes: BoxMap) -> bytes:
    """Operators in the page's own space, to follow all its others."""
    symbol = zxingcpp.create_barcode(PageCode(sheet, page, boxes.id).text, zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    image = symbol.to_image(scale=1, add_quiet_zones=False)
    side, modules = image.shape[0], bytes(memoryview(cast(bytes, image)))
    runs = ((y, run) for y in range(side) for run in _DARK_RUN.finditer(modules[y * side : (y + 1) * side]))
    squares = "".join([f"{run.start()} {y} {len(run[0])} 1 re " for y, run in runs])
    scale = CODE_SIDE / side
    codes = (
        f"q {scale:.4f} 0 0 {scale:.4f} {x:.2f} {y:.2f} cm {squares}f Q\n"
        for x, y in code_origins(boxes.width, boxes.height)
    )
    return f"q 1 0 0 -1 0 {boxes.height} cm 0 g\n{''.join(codes)}{_rings(boxes.width, boxes.height)}Q\n".encode()


@lru_cache(maxsize=4)
def _rings(width: float, height: float) -> str:
    discs = zip(RING_RADII, ("#000000", "#ffffff", "#000000"))
    centres = ring_centres(width, height)
    return "".join(ink.shape_operators(Circles(centres, radius, Pen(None, 0, colour))) for radius, colour in discs)
