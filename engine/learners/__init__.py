"""The base classifiers, listed in `catalog.CLASSIFIERS`, and their committee. They see arrays only."""

from .base import Learner, make_learner
from .committee import Ballot, Committee, agreed, corrected_vote, favoring

__all__ = ["Ballot", "Committee", "Learner", "agreed", "corrected_vote", "favoring", "make_learner"]
