"""The paper's transfer: copy the task of that skill which some measure finds nearest."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from kitter.links.graph import Vocabulary
from kitter.tasks.cases import Case, KnownCase
from kitter.tasks.choice.answers import Answer
from kitter.tasks.choice.attributes import properties_of
from kitter.tasks.choice.case_graph import ACTS_ON, OBJECT, TASK, case_facts
from kitter.tasks.choice.patterns import Patterns, Table, softmax

Likeness = Callable[[Sequence[Case]], Table]
"""Of each case to each known task: 1 at most, and 0 or less for nothing in common."""

SHARPNESS = 10.0


class Nearest:
    def __init__(self, known: Sequence[KnownCase], likeness: Likeness) -> None:
        self._known, self._likeness = known, likeness
        self._patterns = Patterns(known)
        self._skills = np.array([case.skill_key for case in known])

    def answer(self, cases: Sequence[Case]) -> list[Answer]:
        return [self._answer(case, row) for case, row in zip(cases, self._likeness(cases), strict=True)]

    def _answer(self, case: Case, likeness: Table) -> Answer:
        if (of_skill := self._skills == case.skill_key).any():
            likeness = np.where(of_skill, likeness, -np.inf)
        nearest = int(likeness.argmax())
        if likeness[nearest] <= 0:
            return Answer(task=case.task)
        source, agree = self._known[nearest], self._patterns.of_known == self._patterns.of_known[nearest]
        shared = properties_of(case).items() & properties_of(source).items()
        return Answer(
            task=case.task,
            actions=case.steps(source.pattern),
            source=source.task,
            confidence=round(min(likeness[nearest], 1) * softmax(SHARPNESS * likeness)[agree].sum(), 4),
            decided_by=tuple(sorted(name for name, _ in shared)) or ("goal",),
        )


def cosines(vectors: Table, known: Table) -> Table:
    one, other = (each / np.maximum(np.linalg.norm(each, axis=1, keepdims=True), 1e-9) for each in (vectors, known))
    return np.asarray(one @ other.T, float)


def shortest_paths(known: Sequence[KnownCase]) -> Likeness:
    """Two tasks are two links apart through a state, skill or scene, and four through their objects' properties.

    Shorter paths win, and of tasks that are equally far, the one that more paths lead to.
    """
    names = Vocabulary((f"{relation} {tail}" for _, relation, tail in case_facts(known)), ()).entity_ids

    def links(cases: Sequence[Case], start: str) -> sparse.csr_array:
        table = sparse.dok_array((len(cases), len(names)))
        for head, relation, tail in case_facts(cases):
            if head.startswith(start) and relation != ACTS_ON and f"{relation} {tail}" in names:
                table[int(head.removeprefix(start)), names[f"{relation} {tail}"]] = 1
        return table.tocsr()

    of_tasks, of_objects = links(known, TASK), links(known, OBJECT)
    most_short, most_long = (each.sum(axis=1).max() + 1 for each in (of_tasks, of_objects))

    def likeness(cases: Sequence[Case]) -> Table:
        short, long = links(cases, TASK) @ of_tasks.T, links(cases, OBJECT) @ of_objects.T
        return np.asarray((short + long / most_long).toarray() / most_short)

    return likeness
