"""The base classifiers, listed in `catalog.CLASSIFIERS`, and their committee. They see arrays only."""

from .base import Learner, favoring, make_learner
from .committee import Ballot, Committee, agreed, corrected_vote
from .panel import Panel

__all__ = ["Ballot", "Committee", "Learner", "Panel", "agreed", "corrected_vote", "favoring", "make_learner"]
