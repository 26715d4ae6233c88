"""Assembly state as two functions: `apply` folds the log, and `decide` says what to publish next.

Neither reads a clock, a random number or a file, so a log gives the same decisions wherever it is replayed.
"""

from kitter.progress.decide import KEPT_RULES, RULES, decide
from kitter.progress.state import State, apply

__all__ = ["KEPT_RULES", "RULES", "State", "apply", "decide"]
