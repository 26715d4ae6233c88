"""How far a unit has come through its recipe's precedence graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from graphlib import TopologicalSorter

from kitter.v1.recipe_pb2 import Step


class Course:
    """An optional step holds nothing up: its followers wait for what it waits for, and doing one passes it over."""

    def __init__(self, steps: Iterable[Step]) -> None:
        after = {step.id: (tuple(step.after), step.optional) for step in steps}
        self.written = {step: index for index, step in enumerate(after)}
        self.optional = {step for step, (_, optional) in after.items() if optional}
        self.needs: dict[str, frozenset[str]] = {}
        """By step, in an order that obeys precedence: the required steps that come directly before it."""
        self.passes: dict[str, frozenset[str]] = {}
        """By step: the optional steps between those and it."""
        self.followers: defaultdict[str, list[str]] = defaultdict(list)
        for step in TopologicalSorter({step: earlier for step, (earlier, _) in after.items()}).static_order():
            optional = self.optional.intersection(after[step][0])
            self.needs[step] = (
                frozenset(after[step][0]).difference(optional).union(*map(self.needs.__getitem__, optional))
            )
            self.passes[step] = frozenset(optional).union(*map(self.passes.__getitem__, optional))
            for earlier in self.needs[step]:
                self.followers[earlier].append(step)
        self.open: set[str] = set()
        """Neither complete nor skipped."""
        self.allowed: set[str] = set()
        self.corrections = 0
        """Counts the changes of `open` that were not the completion of a step."""
        self.restart((), ())

    def restart(self, complete: Collection[str], left_out: Collection[str]) -> None:
        self.corrections += 1
        self.open = set(self.written).difference(complete, left_out, *(self.passes[step] for step in complete))
        self.allowed = {step for step in self.open if self.open.isdisjoint(self.needs[step])}

    def close(self, step: str, *, done: bool) -> set[str]:
        """Returns the steps that are no longer open."""
        self.corrections += not done
        closed = self.open & {step, *(self.passes[step] if done else ())}
        self.allowed -= closed
        self.allowed.update(self.opened_by(step, ()))
        self.open -= closed
        return closed

    def opened_by(self, step: str, also_done: Collection[str]) -> list[str]:
        """The steps that wait for `step` and for nothing else but `also_done`."""
        return [
            follower
            for follower in self.followers.get(step, ())
            if follower in self.open
            and follower not in also_done
            and all(each == step or each not in self.open or each in also_done for each in self.needs[follower])
        ]

    def awaited_by(self, step: str) -> list[str]:
        return self.in_written_order(self.open & self.needs[step])

    def with_all_after(self, step: str) -> set[str]:
        later = {step}
        for each, earlier in self.needs.items():
            if not later.isdisjoint(earlier | self.passes[each]):
                later.add(each)
        return later

    def in_written_order(self, steps: Iterable[str]) -> list[str]:
        return sorted(steps, key=self.written.__getitem__)

    @property
    def only_optional_open(self) -> bool:
        return self.open <= self.optional
