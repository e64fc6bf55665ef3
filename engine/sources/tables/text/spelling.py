"""Tell a slip of the keyboard from another class."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from unicodedata import normalize

from .names import key

# AA, Aa, a/a, AaBb: here the case is the meaning.
_GENOTYPE = re.compile(r"(?:([a-z])/?\1[ ;,]?)+", re.IGNORECASE)
_WHOLE = re.compile(r"([+-]?[0-9]+)[.,]0+")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?")


def likeness(text: str) -> str:
    """Spellings that may mean the same have one likeness: "Wilted" and "WILTED", or "1" and "1.0"."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else key(text).removesuffix(".")


def is_genotype(text: str) -> bool:
    return bool(_GENOTYPE.fullmatch(text))


def alike(spellings: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for spelling in spellings:
        groups[likeness(spelling)].append(spelling)
    return [group for group in groups.values() if len(group) > 1]


def slips(counts: Mapping[str, int]) -> dict[str, str]:
    """Each rare misspelling, with the common spelling that it stands for."""
    found = {}
    for group in alike(counts):
        usual = max(group, key=counts.__getitem__)
        for spelling in group:
            if spelling != usual and _is_slip(spelling, usual, counts):
                found[spelling] = usual
    return found


def _is_slip(spelling: str, usual: str, counts: Mapping[str, int]) -> bool:
    count, usual_count = counts[spelling], counts[usual]
    same_letters = normalize("NFKC", spelling).split() == normalize("NFKC", usual).split()
    if same_letters or _NUMBER.fullmatch(likeness(spelling)):
        return True
    if is_genotype(spelling):
        return False
    if len(spelling) == 1:
        return 4 * count <= usual_count
    # With one label each, Co and CO are as likely two classes as one.
    return (count == 1 and (usual_count > 1 or len(spelling) > 3)) or 3 * count <= usual_count


def match(spellings: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known spelling that each of these stands for, where there is just one."""
    exact = set(known)
    similar = defaultdict(list)
    for name in exact:
        similar[likeness(name)].append(name)
    found = {}
    for spelling in spellings:
        if spelling in exact:
            found[spelling] = spelling
        elif len(similar[likeness(spelling)]) == 1 and not is_genotype(spelling):
            found[spelling] = similar[likeness(spelling)][0]
    return found


def natural_order(spellings: Iterable[str]) -> list[str]:
    """-1, 2, 10, then "stage 2" before "stage 10"."""

    def rank(text: str) -> tuple[bool, list[str | float], str]:
        if _NUMBER.fullmatch(text):
            return False, [float(text)], text
        pieces = re.split(r"([0-9]+)", text.casefold())
        return True, [float(piece) if index % 2 else piece for index, piece in enumerate(pieces)], text

    return sorted(spellings, key=rank)
