"""What the header says of the work so far: the accuracy, and whether it was checked."""

from dataclasses import dataclass

import numpy as np

from ...engine.base.arrays import UNLABELED
from ..session import Session
from ..views import entry_for


@dataclass(frozen=True)
class Standing:
    """`checked` is None where there is no figure that a check could bear out."""

    headline: str
    detail: str = ""
    checked: bool | None = None


def standing_of(session: Session) -> Standing:
    if not session.is_open:
        return Standing("")
    result, nouns = session.result, session.dataset.nouns
    if session.live:
        added = nouns.counted(int(np.count_nonzero(session.status.inferred)))
        return Standing(f"Working: {added} added", "Stop keeps the last finished round.")
    if result is None or (verdict := session.verdict) is None:
        labeled = session.label_counts.sum()
        so_far = f"{labeled:,} of {nouns.counted(session.dataset.n_rows)} labeled."
        if session.has_two_classes:
            return Standing("Ready to run", f"{so_far} Five of each class is a fair start.")
        entry = entry_for(session.dataset)
        prompt = entry.prompt if entry and entry.prompt else f"Name a few {nouns.rows} of each class"
        return Standing(prompt, f"{so_far} A run needs two classes.")
    checkable = result.predictions and (session.status.check.known == UNLABELED).any() and not result.request.trial
    # The badge says whether it was checked.
    headline = verdict.headline.removesuffix(", not checked").removesuffix(", checked")
    return Standing(headline, f"{verdict.done}.", verdict.checked if checkable else None)
