"""Share out each part among the steps that name it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from kitter.manuals.blocks import Note, Place
from kitter.manuals.mentions import Mention, Statement, Told
from kitter.manuals.quantities import NUMBER_WORDS
from kitter.manuals.vocabulary import Entry

_TIMES = rf"([2-9]|1\d|{'|'.join(list(NUMBER_WORDS)[1:])})"
_REPEATED_SECTION = re.compile(
    rf"(?i)\((?:x ?|make |build ){_TIMES}\)|\({_TIMES} ?(?:x|times|off|per \w+)\)| x{_TIMES}$"
)
_REPEATED_STEP = re.compile(rf"(?i)\b(?:repeat|do this)\b[^.\d]*?\b(?:all|each of the) {_TIMES}\b")
_EACH = re.compile(
    rf"(?i)\b(?:each|every|per|(?:on|at|to|from) (?:both|either)(?= (?:side|end)))\b(?: of(?: the)?)?(?: {_TIMES}\b)?"
    r"(?: (side|end|corner)s?(?=\W*$|[,;]| (?:of|and|with|using|to|from|so|then)\b))?"
)
_PLACES = {"side": 2, "end": 2, "corner": 4}


@dataclass
class _Claim:
    """What one step says of one part."""

    step: int
    place: Place
    times: int
    listed: list[int] = field(default_factory=list)
    fresh: list[int] = field(default_factory=list)
    """Counts as in `four screws`."""
    known: list[int] = field(default_factory=list)
    """Counts as in `the four screws`, which may be there already."""
    is_ordered: bool = False
    is_installed: bool = False
    is_plural: bool = False
    is_indefinite: bool = False

    def stated(self, *, is_first: bool) -> int:
        """A list may give a count twice, or for one of two like halves, so its largest holds."""
        known = max(self.known, default=0) if is_first else 0
        return (max(self.listed, default=0) or sum(self.fresh) or known) * self.times


def share_out(steps: Sequence[Told], notes: list[Note]) -> list[dict[Entry, int]]:
    """What each step takes; 0 of what it only works on. The first step that handles a part takes some of it."""
    taken: list[dict[Entry, int]] = [{} for _ in steps]
    for entry, claims in _claims(steps).items():
        first = next((index for index, claim in enumerate(claims) if claim.is_ordered), 0)
        for claim, count in zip(claims[first:], _counts(entry, claims[first:], notes), strict=True):
            taken[claim.step][entry] = count
    return taken


def _times(step: Told) -> int:
    titled = (_REPEATED_SECTION.search(title) for title in step.source.titles)
    found = next(filter(None, [*titled, *(_REPEATED_STEP.search(each.text) for each in step.statements)]), None)
    return _number(next(filter(None, found.groups()))) if found else 1


def _number(word: str) -> int:
    return NUMBER_WORDS.get(word.lower()) or int(word)


def _repeats(mention: Mention, statement: Statement, times: int) -> int:
    """How often a count holds: twice in `a washer on each side`, once a leg in `fix each leg with two bolts`."""
    for each in reversed(list(_EACH.finditer(statement.text))):
        before = [other for other in statement.mentions if other.phrase.start < each.start()]
        after = [other for other in statement.mentions if each.start() < other.phrase.start <= each.end() + 1]
        if mention in after or mention in before[:-1]:
            continue
        if each[1] or each[2]:
            return _number(each[1]) if each[1] else _PLACES[each[2].lower()]
        owner = next(iter(after or [other for other in before if other.phrase.is_plural]), mention)
        if owner is not mention and owner.entry and owner.entry.quantity and times == 1:
            counts = (other.phrase.count for other in statement.mentions if other.entry is owner.entry)
            return next(filter(None, counts), owner.entry.quantity)
    return 1


def _claims(steps: Sequence[Told]) -> dict[Entry, list[_Claim]]:
    claims: dict[Entry, dict[int, _Claim]] = defaultdict(dict)
    for index, step in enumerate(steps):
        times = _times(step)
        for statement, mention in ((each, mention) for each in step.statements for mention in each.mentions):
            if not mention.entry or mention.kind != "part":
                continue
            phrase = mention.phrase
            claim = claims[mention.entry].setdefault(index, _Claim(index, statement.place, times))
            claim.is_plural |= phrase.is_plural and not phrase.is_feature
            if statement.is_order:
                claim.is_ordered = True
                claim.is_installed |= phrase.is_installed
                claim.is_indefinite |= phrase.is_installed and not phrase.is_definite and statement.role != "title"
            if phrase.count and statement.is_order and statement.role != "title":
                is_fresh = phrase.is_installed and not phrase.is_definite
                counts = claim.listed if statement.is_item else claim.fresh if is_fresh else claim.known
                counts.append(phrase.count * (1 if phrase.is_definite else _repeats(mention, statement, times)))
    return {entry: list(own.values()) for entry, own in claims.items()}


def _counts(entry: Entry, claims: Sequence[_Claim], notes: list[Note]) -> list[int]:
    counts = [claim.stated(is_first=index == 0) for index, claim in enumerate(claims)]
    is_guessed = not counts[0]
    counts[0] = counts[0] or claims[0].times
    if entry.quantity is None:
        if is_guessed and claims[0].is_plural:
            notes.append(Note("no_count", f"the manual does not say how many {entry.name!r}", claims[0].place))
        return counts
    is_one_thing = entry.quantity == max(counts) == 1  # "A cover" in two steps is one cover.
    if sum(counts) - (counts[0] - 1) * is_guessed > entry.quantity and not is_one_thing:
        message = f"the steps call for {sum(counts)} of {entry.name!r} and the bill has {entry.quantity}"
        notes.append(Note("more_than_listed", message, claims[-1].place))
    left = entry.quantity
    for index, count in enumerate(counts):
        counts[index] = min(count, left)
        left -= counts[index]
    # What is left goes to the steps that install the part and give no count, or call it "the four screws".
    unsaid = [index for index, claim in enumerate(claims) if claim.is_installed and not counts[index]]
    for index in [index for index in unsaid if claims[index].known or not claims[index].is_plural]:
        wanted = max(claims[index].known, default=1) * claims[index].times
        counts[index] = wanted if wanted <= left else 0
        left -= counts[index]
    plural = [index for index in [0][:is_guessed] + unsaid if claims[index].is_plural and not claims[index].known]
    sharing = [index for index in plural if index == plural[0] or claims[index].is_indefinite]
    total = left + sum(counts[index] for index in sharing)
    for position, index in enumerate(sharing):
        counts[index] = total // len(sharing) + (position < total % len(sharing))
    if len(sharing) > 1 and left:
        notes.append(Note("no_count", f"{entry.name!r} is shared evenly among steps without a count", claims[0].place))
    return counts
