"""Set what the camera sees on the fixture against what the complete steps have put there."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass
class Fixture:
    installed: Counter[str] = field(default_factory=Counter)
    seen: Counter[str] = field(default_factory=Counter)
    """When it was last visible."""
    visible: bool = False
    since_s: float = 0.0
    """When `seen` last changed."""
    by_hand: bool = False
    """Whether the fixture was hidden just before that, as it is when a person puts something there."""
    new: dict[str, int] = field(default_factory=dict)
    """What is seen beyond the parts of the complete steps."""
    gone: dict[str, int] = field(default_factory=dict)
    """Parts of complete steps that have been seen, and no longer are."""
    _shown: dict[str, int] = field(default_factory=dict)
    _hideable: dict[str, int] = field(default_factory=dict)
    """What the recipe says that complete steps cover. A camera that was taught the stack may count it all the same."""
    _hidden: dict[str, int] = field(default_factory=dict)

    def look(self, seen: Counter[str], now_s: float, *, visible: bool) -> None:
        if not dict.__eq__(seen, self.seen):
            changed = {part for part, _ in seen.items() ^ self.seen.items()}
            self.seen, self.since_s, self.by_hand = seen, now_s, not self.visible
            self._compare(changed)
        self.visible = visible

    def install(self, parts: Mapping[str, int], hides: Iterable[str]) -> None:
        self.installed.update(parts)
        self._hideable.update((part, self.installed[part]) for part in hides)
        for part in self.gone:  # What vanished as a step was done lies under that step's parts.
            self._shown[part] = self.seen[part]
        self._compare({*parts, *self.gone, *self._hideable})

    def take_out(self, parts: Mapping[str, int], hides: Iterable[str]) -> None:
        self.installed -= Counter(parts)
        for part in hides:
            self._hidden.pop(part, None)
        self._compare({*parts, *self._hideable})

    def _compare(self, parts: Iterable[str]) -> None:
        for part in parts:
            seen, installed = self.seen.get(part, 0), self.installed.get(part, 0)
            if part in self._hideable:
                hidden = max(self._hidden.get(part, 0), installed - seen)
                self._hidden[part] = min(hidden, self._hideable[part], installed)
                installed -= self._hidden[part]
            shown = self._shown[part] = min(max(self._shown.get(part, 0), seen), installed)
            _keep_positive(self.new, part, seen - installed)
            _keep_positive(self.gone, part, shown - seen)


def _keep_positive(counts: dict[str, int], part: str, count: int) -> None:
    if count > 0:
        counts[part] = count
    else:
        counts.pop(part, None)
