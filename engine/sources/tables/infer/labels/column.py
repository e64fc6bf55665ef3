"""Find the label column, tell its unlabeled rows, and code its classes."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .....base.arrays import UNLABELED, Ints, Mask
from .....base.limits import MAX_CLASSES
from .....base.problems import Notice, Refusal, counted
from ...text import names, spelling
from ...text.cells import matches
from ...text.names import listed, quoted
from ..profile import FEW_VALUES, Profile
from ..roles import is_date

_NO_LABEL = r"(?i:\?*|unlabell?ed|<null>|#(?:n/a|div/0!|value!|ref!|name\?|num!|null!))"
_NOT_YET = (
    r"(?i:t\.?b\.?[dac]\.?|to[ _-]?do|to[ _]be[ _](?:determined|labell?ed|classified|decided)|pending|"
    r"no[ _](?:label|class)|"
    r"(?:un|not[ _](?:yet[ _])?)(?:labell?ed|classified|assigned|annotated|gated|scored|reviewed|categori[sz]ed))"
)
# Each of these may be a class, or may stand for no label. "None" is never guessed to: it is too common a finding.
_MARKER = r"(?i:n/?a|n\.a\.|nan|null|unknown|-|-1(?:[.,]0+)?)"
_NO_CLASS = f"{_NO_LABEL}|{_NOT_YET}|{_MARKER}"
_CONTROL = r"(?i:vehicle|veh|dmso|untreated|mock|sham|placebo)"
_WELL = r"[A-P](?:0[1-9]|1\d|2[0-4])"
_ANSWERS = {"yes", "no", "y", "n", "true", "false", "t", "f", "0", "1", "+", "-", "positive", "negative", "pos", "neg"}
# A column that gives this share of the labeled rows their own class is the labels again, such as a program's guesses.
TWIN_AGREEMENT = 0.7


@dataclass(frozen=True, eq=False)
class Labels:
    codes: Ints
    classes: tuple[str, ...]
    marker: str = ""
    notices: tuple[Notice, ...] = ()
    accepted: Mask | None = None


def guess_label_column(profiles: Sequence[Profile], taken: Collection[int]) -> tuple[int | None, bool]:
    """The likeliest label column, and whether the choice is a close call."""
    own = [
        index for index, one in enumerate(profiles) if not (names.is_exported(one.name) or names.says_notes(one.name))
    ]
    scores = {index: _score(profiles[index], index == own[0], index == own[-1]) for index in own if index not in taken}
    partly = [profiles[index] for index, score in scores.items() if score > 0 and _is_sparse(profiles[index])]
    for index, score in scores.items():
        if score > 0 and any(_yields_to(profiles[index], other) for other in partly):
            scores[index] = min(score, 1)
    best, *others = [*sorted(scores, key=lambda index: (-scores[index], -index)), None]
    if best is None or scores[best] <= 0:
        return None, False
    runner_up = 0.0 if others[0] is None else scores[others[0]]
    evident = names.class_likeness(profiles[best].name) or _is_sparse(profiles[best])
    if not evident and any(names.says_setup(profile.name) for profile in profiles):
        # In the table of an experiment, a full column with no telling name is one more fact or measurement.
        return None, False
    return best, not evident or scores[best] - runner_up < 1


def _yields_to(full: Profile, partly: Profile) -> bool:
    """Whether a full column names objects or repeats the classes, beside one that awaits labels."""
    if _is_sparse(full) or len(partly.counts) < 2:
        return False
    classes = {spelling.likeness(text) for text in partly.tally.as_dict() if not re.fullmatch(_NO_CLASS, text)}
    twin = not partly.is_numeric and classes <= set(map(spelling.likeness, full.tally.values[:MAX_CLASSES].to_pylist()))
    # On its own, "label" is as often what an object is called as what it is.
    mere_name = (
        names.key(full.name) == "label" and not partly.is_numeric and partly.counts.sum() < len(partly.cells) / 2
    )
    return twin or mere_name or (names.class_likeness(partly.name) >= names.MENTIONS_CLASS)


def _score(profile: Profile, first: bool, last: bool) -> float:
    """A telling name counts most, then being blank in most rows, then being text, or at the table's edge."""
    named = (0, 2, 4, 7)[names.class_likeness(profile.name)]
    if named == 7:
        # A "label" may also be what is written on the tube.
        if _hardly_repeats(profile.counts) or profile.share_matching(names.FILE_NAME) > 0.5:
            return int(_hardly_repeats(profile.counts))
        return named + (len(profile.counts) > 0) + _is_sparse(profile)
    # Measurements leave first, before anything counts their millions of distinct texts.
    if profile.is_numeric and not (named or _has_gaps(profile) or (profile.is_whole and (first or last))):
        return 0
    if named < 4 and _describes_experiment(profile):
        return 0
    counts = profile.tally.counts[~matches(profile.tally.values, _NO_CLASS)]
    distinct, filled = len(counts), counts.sum()
    if names.says_truth(profile.name) or is_date(profile) or profile.share_matching(names.FILE_NAME) > 0.5:
        return 0
    if distinct > MAX_CLASSES or distinct > max(filled / 2, FEW_VALUES if named or _is_sparse(profile) else 3):
        return 0
    if profile.is_numeric and not profile.is_whole and distinct > filled / 2:
        return 0
    if len(profile.counts) < 2:
        return named
    sparse = 3 * _is_sparse(profile) * (1 if distinct < filled else 0.7)
    return named + sparse + 1.5 * last + 0.25 * first + 0.5 * (not profile.is_numeric)


def _describes_experiment(profile: Profile) -> bool:
    """By its name or its values. A design is known for every row, so a "Group" that is mostly blank awaits labels."""
    if names.says_setup(profile.name):
        return True
    if _is_sparse(profile):
        return names.says_design(profile.name) and profile.counts.max(initial=0) < 2
    has_control = profile.share_matching(_CONTROL) > 0 and not names.class_likeness(profile.name)
    return names.says_design(profile.name) or has_control or profile.share_matching(_WELL) > 0.9


def _hardly_repeats(counts: Ints) -> bool:
    return bool(len(counts) > max(3 * FEW_VALUES, 0.7 * counts.sum()))


def _has_gaps(profile: Profile) -> bool:
    return profile.n_values < 0.7 * len(profile.cells)


def _is_sparse(profile: Profile) -> bool:
    """Whether many rows have no label, while some do."""
    unlabeled = profile.tally.counts[matches(profile.tally.values, _NO_CLASS)].sum()
    return bool(0.3 * len(profile.cells) <= unlabeled < len(profile.cells))


def repeats_labels(profile: Profile, labels: Labels) -> bool:
    """Whether another column holds the same classes in the same rows, or is named as labels are."""
    if names.class_likeness(profile.name) == names.NAMES_CLASS and profile.share_matching(names.FILE_NAME) < 0.5:
        return len(profile.counts) <= MAX_CLASSES and (profile.is_whole or not profile.is_numeric)
    if (profile.is_numeric and not names.class_likeness(profile.name)) or len(labels.classes) < 2:
        return False
    if len(profile.counts) > 2 * len(labels.classes) + FEW_VALUES:
        return False
    rows = labels.codes != UNLABELED
    code_of = {spelling.likeness(name): code for code, name in enumerate(labels.classes)}
    codes = np.array([code_of.get(spelling.likeness(text), UNLABELED) for text in profile.tally.values.to_pylist()])
    # Yes and no are the values of many a measurement, so there the match must be long as well as close.
    enough = 2 if names.class_likeness(profile.name) or not code_of.keys() <= _ANSWERS else 3 * FEW_VALUES
    same = codes[profile.tally.codes[rows]] == labels.codes[rows]
    return bool(len(same) >= enough and same.mean() >= (TWIN_AGREEMENT if enough == 2 else 1))


def read_labels(profile: Profile, marker: str | None, *, known: Sequence[str] = (), svmlight: bool = False) -> Labels:
    """Code a column's classes. Those in `known` come first, and keep their codes."""
    if len(profile.tally.values) > 2 * MAX_CLASSES:
        raise _too_many_classes(profile)
    every = profile.tally.as_dict()
    counts = {text: count for text, count in every.items() if not re.fullmatch(_NO_LABEL, text)}
    notices: list[Notice] = []
    waiting = [text for text in counts if marker != "" and re.fullmatch(_NOT_YET, text) and text not in known]
    if marker is None:
        candidates = [text for text in counts if re.fullmatch(_MARKER, text) and text not in known]
        if svmlight and {spelling.likeness(text).lstrip("+") for text in counts} == {"-1", "0", "1"}:
            candidates = [text for text in counts if spelling.likeness(text) == "0"]
        marker = _guess_marker(counts, candidates, len(known)) if len(counts) == len(every) else ""
        notices += _kept_as_class(counts, [text for text in candidates if text != marker])
        marker = marker or max(waiting, key=counts.__getitem__, default="")
    marked = [
        text for text in counts if text in waiting or (marker and spelling.likeness(text) == spelling.likeness(marker))
    ]
    if marked:
        rows = counted(sum(counts.pop(text) for text in marked), "row")
        notices.append(Notice("marker", f"Took {listed(marked)} in {quoted(profile.name)} to mean unlabeled ({rows})."))
    notices += _without_doubted(counts, known)

    matched = spelling.match(counts, known)
    meant = {text: text for text in counts} | spelling.slips(counts)
    meant = {text: matched.get(text) or matched.get(usual, usual) for text, usual in meant.items()}
    classes = (*known, *spelling.natural_order(set(meant.values()) - set(known)))
    if len(classes) > MAX_CLASSES:
        raise _too_many_classes(profile)
    code_of = {name: code for code, name in enumerate(classes)}
    codes = np.array([code_of[meant[text]] if text in meant else UNLABELED for text in every], dtype=np.intp)
    notices += _spelling_notices(profile, meant, classes) + _measurement_warning(profile, counts)
    return Labels(codes[profile.tally.codes], classes, marker, tuple(notices))


def _without_doubted(counts: dict[str, int], known: Sequence[str]) -> list[Notice]:
    """Takes "gamma?" out of `counts`, if gamma is a class."""
    sure = {spelling.likeness(text) for text in (*counts, *known)}
    doubted = [text for text in counts if re.fullmatch(r"\?.+|.+\?\)?", text) and text not in known]
    dropped = [text for text in doubted if spelling.likeness(re.sub(r"\(?\?+\)?", "", text)) in sure]
    notices = []
    if dropped:
        rows = counted(sum(counts.pop(text) for text in dropped), "row")
        text = f"Took {listed(dropped)} as unsure, and so as unlabeled ({rows}). Remove the ? where you are sure."
        notices.append(Notice("class-doubted", text, warning=True))
    if kept := [text for text in doubted if text not in dropped]:
        text = f"Took {listed(kept)} to be a class, question mark and all. Clear the cell if you are unsure of it."
        notices.append(Notice("class-questioned", text, warning=True))
    return notices


def _guess_marker(counts: Mapping[str, int], candidates: Sequence[str], known_classes: int) -> str:
    """A dominant candidate that leaves two classes or more."""
    if not candidates:
        return ""
    marker = max(candidates, key=counts.__getitem__)
    others = [count for text, count in counts.items() if spelling.likeness(text) != spelling.likeness(marker)]
    dominant = counts[marker] >= min(sum(others), 2 * max(others, default=0))
    return marker if dominant and max(len(others), known_classes) >= 2 else ""


def _kept_as_class(counts: Mapping[str, int], candidates: Sequence[str]) -> list[Notice]:
    cure = "If it means that a row has no label, set it as the unlabeled marker."
    return [
        Notice("marker-kept", f"Took {quoted(text)} to be a class ({counted(counts[text], 'row')}). {cure}")
        for text in candidates
    ]


def _spelling_notices(profile: Profile, meant: Mapping[str, str], classes: Sequence[str]) -> list[Notice]:
    notices = []
    merged = [f"{quoted(text)} as {quoted(usual)}" for text, usual in meant.items() if text != usual]
    if merged:
        more = f" and {len(merged) - 6} more" if len(merged) > 6 else ""
        notices.append(Notice("class-merged", f"Read the class {', '.join(merged[:6])}{more}."))
    spaced = {text for text in profile.cells.unique().to_pylist() if text not in meant and text.strip() in meant}
    if spaced:
        text = f"Ignored stray spaces around the class {listed(sorted({text.strip() for text in spaced}))}."
        notices.append(Notice("class-spaces", text))
    for group in spelling.alike(classes):
        if not spelling.is_genotype(group[0]):
            text = f"{listed(group)} are spelled almost alike, and stay apart. If they are one class, merge them."
            notices.append(Notice("class-case", text, warning=True))
    return notices


def _measurement_warning(profile: Profile, counts: Mapping[str, int]) -> list[Notice]:
    if profile.is_numeric:
        varied = len(counts) > (max(FEW_VALUES, sum(counts.values()) / 2) if profile.is_whole else FEW_VALUES / 2)
    else:
        varied = _hardly_repeats(np.array(list(counts.values())))
    if not varied:
        return []
    text = (
        f"The label column {quoted(profile.name)} looks like {'a measurement' if profile.is_numeric else 'an ID'}: it "
        f"holds {len(counts):,} different values, and each becomes a class. Check that it is the right column."
    )
    return [Notice("label-measurement", text, warning=True)]


def _too_many_classes(profile: Profile) -> Refusal:
    return Refusal(
        f"{quoted(profile.name)} holds {len(profile.counts):,} different values, so it looks like a measurement or "
        f"an ID; the limit is {MAX_CLASSES:,} classes. Choose the column that holds the classes."
    )
