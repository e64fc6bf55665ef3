"""Make Qt's SVG look the same in every program.

Qt draws a plot's lines in data coordinates, and keeps them thin with `non-scaling-stroke`. Programs that ignore
that attribute draw them as wide as a data unit, so their points are moved to page coordinates here.
"""

import re
from xml.etree import ElementTree

import numpy as np

from ...engine.base.arrays import Floats

SVG = "{http://www.w3.org/2000/svg}"
POINT = re.compile(r"([-+.\de]+),([-+.\de]+)")
# Qt writes these as they are, though XML allows none of them.
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
IDENTITY = "matrix(1,0,0,1,0,0)"


def with_plain_strokes(svg: bytes) -> bytes:
    ElementTree.register_namespace("", SVG.strip("{}"))
    root = ElementTree.fromstring(NOT_XML.sub("\ufffd", svg.decode()).encode())
    for group in root.iter(f"{SVG}g"):
        if len(group) and all(shape.get("vector-effect") == "non-scaling-stroke" for shape in group):
            matrix = np.array(group.attrib.pop("transform", IDENTITY)[7:-1].split(","), dtype=float).reshape(3, 2)
            for shape in group:
                _move(shape, matrix)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def _move(shape: ElementTree.Element, matrix: Floats) -> None:
    def moved(point: re.Match[str]) -> str:
        x, y = np.array([*point.groups(), 1], dtype=float) @ matrix
        return f"{x:.2f},{y:.2f}"

    del shape.attrib["vector-effect"]
    if shape.tag == f"{SVG}rect":
        x, y, width, height = (float(shape.attrib.pop(name)) for name in ("x", "y", "width", "height"))
        shape.tag = f"{SVG}polygon"
        shape.set("points", f"{x},{y} {x + width},{y} {x + width},{y + height} {x},{y + height}")
    for name in shape.attrib.keys() & {"d", "points"}:
        shape.set(name, POINT.sub(moved, shape.attrib[name]))
