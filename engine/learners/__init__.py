"""The base classifiers, listed in `catalog.CLASSIFIERS`, and their committee. They see arrays only."""

from .base import Learner, make_learner
from .committee import Ballot, Committee, corrected_vote, favoring

__all__ = ["Ballot", "Committee", "Learner", "corrected_vote", "favoring", "make_learner"]
