"""Add a highlight to the styles of a user's workbook, and take an earlier one off."""

import re

from .markup import HIGHLIGHT, HIGHLIGHT_FILL, RIGHT_ALIGNED
from .ooxml import PREFIX, attribute


def with_attribute(element: str, name: str, value: object) -> str:
    """The element with this attribute set in its opening tag."""
    end = element.index(">")
    tag = re.sub(rf"""\s{name}=["'][^"']*["']""", "", element[:end])
    return f'{tag.removesuffix("/")} {name}="{value}"{"/" * tag.endswith("/")}{element[end:]}'


def prefixed(xml: str, prefix: str) -> str:
    """Our own elements, spelled with the namespace prefix of the part that they go into."""
    return re.sub("<(/?)", rf"<\1{prefix}", xml) if prefix else xml


def prefix_of(element: str) -> str:
    return re.findall(rf"<({PREFIX})", element)[0]


def children(xml: str, parent: str, child: str) -> list[str]:
    inside = re.search(rf"<{PREFIX}{parent}\b[^>]*>(.*?)</{PREFIX}{parent}>", xml, re.DOTALL)
    pattern = rf"<{PREFIX}{child}\b[^>]*?(?:/>|>.*?</{PREFIX}{child}>)"
    return re.findall(pattern, inside[1], re.DOTALL) if inside else []


def with_children(xml: str, parent: str, elements: list[str]) -> str:
    def refill(found: re.Match[str]) -> str:
        return with_attribute(found[1], "count", len(elements)) + "".join(elements) + found[2]

    return re.sub(rf"(<{PREFIX}{parent}\b[^>]*>).*?(</{PREFIX}{parent}>)", refill, xml, count=1, flags=re.DOTALL)


class Styles:
    """A cell with a fill of its own keeps it, so a highlight can always be undone."""

    def __init__(self, xml: str) -> None:
        self._xml = xml
        self._fills = children(xml, "fills", "fill")
        self._looks = children(xml, "cellXfs", "xf")
        self._ours = next((index for index, fill in enumerate(self._fills) if HIGHLIGHT in fill), len(self._fills))
        self._known: dict[tuple[int, bool], int] = {}

    @property
    def usable(self) -> bool:
        # Excel reserves the first two fills.
        return len(self._fills) >= 2 and bool(self._looks)

    def restyled(self, style: int, highlighted: bool) -> int:
        if (style, highlighted) not in self._known:
            self._known[style, highlighted] = self._restyle(style, highlighted)
        return self._known[style, highlighted]

    def _restyle(self, style: int, highlighted: bool) -> int:
        look = self._looks[style if style < len(self._looks) else 0]
        if int(attribute(look, "fillId") or 0) != (0 if highlighted else self._ours):
            return style
        look = with_attribute(with_attribute(look, "fillId", self._ours if highlighted else 0), "applyFill", 1)
        return self._index_of(look)

    def right_aligned(self) -> int:
        return self._index_of(prefixed(RIGHT_ALIGNED, prefix_of(self._looks[0])))

    def _index_of(self, look: str) -> int:
        if look not in self._looks:
            self._looks.append(look)
        return self._looks.index(look)

    def xml(self) -> str:
        prefix = prefix_of(self._fills[0])
        fills = self._fills + [prefixed(HIGHLIGHT_FILL, prefix)] * (self._ours == len(self._fills))
        return with_children(with_children(self._xml, "fills", fills), "cellXfs", self._looks)
