"""What the operator has taken from the tray and not yet built in."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kitter.progress.bench import UNKNOWN_LOT


@dataclass
class Hands:
    fresh: dict[str, int] = field(default_factory=dict)
    """By part, the deliveries that no step has been credited with. What is left in a cup is not fresh."""
    taken_at_s: dict[str, float] = field(default_factory=dict)
    _balance: Counter[str] = field(default_factory=Counter)
    """Below zero where a part that a step was credited with is back in the tray."""
    _lots: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def holding(self, part: str) -> int:
        return max(self._balance.get(part, 0), 0)

    def take(self, part: str, count: int, lots: Iterable[str], now_s: float) -> None:
        self.get_back(part, count, lots)
        if self.holding(part):
            self.fresh[part], self.taken_at_s[part] = self.fresh.get(part, 0) + 1, now_s

    def put_back(self, part: str, count: int, installed: int) -> None:
        self._balance[part] = max(self._balance[part] - count, -installed)
        self._credit(part, 1)

    def build_in(self, part: str, count: int, per_delivery: int) -> None:
        # What did not come from the tray came from somewhere else, and is no debt on later deliveries.
        self._balance[part] = max(self._balance[part] - count, 0)
        self._credit(part, -(-count // per_delivery))
        if not self._balance[part]:
            self._lots.pop(part, None)

    def get_back(self, part: str, count: int, lots: Iterable[str]) -> None:
        self._balance[part] += count
        self._lots[part].update(lots)

    def drop(self, part: str) -> None:
        """Its lots stay possible, since a person who asks for more may keep some."""
        self._balance[part] = 0
        self.fresh.pop(part, None)

    def lots_for(self, part: str, count: int) -> list[str]:
        return sorted(self._lots.get(part, set()) | ({UNKNOWN_LOT} if self.holding(part) < count else set()))

    def _credit(self, part: str, deliveries: int) -> None:
        if (left := self.fresh.pop(part, 0) - deliveries) > 0 and self.holding(part):
            self.fresh[part] = left
