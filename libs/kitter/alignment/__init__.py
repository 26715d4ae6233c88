"""Find the names that stand for the same thing, in two graphs or within one."""

from kitter.alignment.marks import differ
from kitter.alignment.matching import Match, align, align_names, find_duplicates
from kitter.alignment.things import Triple

__all__ = ["Match", "Triple", "align", "align_names", "differ", "find_duplicates"]
