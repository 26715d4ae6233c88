"""Train a habits model from recorded builds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import precision_recall_curve

from kitter.builds.files import Build, Kits, Recorded, kits_with
from kitter.builds.fitting import ROUNDS, fit_weights
from kitter.builds.forest import Forest
from kitter.builds.judging import Action
from kitter.builds.model import KIND, Card, save_model
from kitter.builds.situations import Floats
from kitter.builds.suspicion import MOST_BUILDS, Precedents
from kitter.builds.traces import trace
from kitter.files.models import make_room

STAGES = ROUNDS + 2
"""How far `train` counts its progress."""
_SIZES: dict[Action, tuple[int, int | None]] = {"install": (120, 80), "remove": (300, None)}
"""Trees, and the most leaves of one. Those for installs are logged with every unit, and so are kept to 100 kB."""
_LEAST_EXAMPLES = 10
"""Of mistakes, and of other rows, for a judge to be trained."""


def train(recorded: Recorded, folder: Path, show: Callable[[int], None] = lambda _: None) -> Card:
    """A product's kit is the one given, with whatever else its builds used."""
    make_room(folder, Card, KIND)
    builds, kits = recorded.builds, kits_with(recorded.kits, recorded.builds)
    examples_by_action = _examples(builds, kits)
    weights = fit_weights(builds, kits, show)
    metrics: dict[str, float] = {"builds": len(builds), "products": len({build.product for build in builds})}
    judges: dict[Action, tuple[Forest, float]] = {}
    for action, examples in examples_by_action.items():
        show(ROUNDS + 1)
        features, wrong = np.array([each for each, _ in examples], np.float32), np.array([each for _, each in examples])
        if min(wrong.sum(), (~wrong).sum()) >= _LEAST_EXAMPLES:
            forest, f1 = _fit_judge(features, wrong, *_SIZES[action])
            # For calibrated probabilities, F1 is greatest at a threshold of half its value.
            judges[action] = forest, round(max(f1 / 2, 0.05), 3)
            metrics[f"{action}_f1_out_of_bag"] = round(f1, 3)
    show(STAGES)
    return save_model(folder, recorded._replace(kits=kits), weights, judges, metrics)


def _examples(builds: Sequence[Build], kits: Kits) -> dict[Action, list[tuple[list[float], bool]]]:
    precedents = Precedents(builds, kits)
    examples: defaultdict[Action, list[tuple[list[float], bool]]] = defaultdict(list)
    for build in builds[-MOST_BUILDS:]:
        now, left_out = trace(build), precedents.by_operator_of(build)
        for index, row in enumerate(build.rows):
            if row.outcome:
                example = precedents.suspect(now, index, left_out).features, row.outcome == "mistake"
                examples["remove" if row.removal else "install"].append(example)
    return examples


def _fit_judge(features: Floats, wrong: NDArray[np.bool_], count: int, most_leaves: int | None) -> tuple[Forest, float]:
    """Also returns its best F1 on the rows that each tree did not see."""
    fitted = ExtraTreesClassifier(
        count,
        max_leaf_nodes=most_leaves,
        min_samples_leaf=3,
        max_features=0.4,
        bootstrap=True,
        oob_score=True,
        random_state=0,
    ).fit(features, wrong)
    precision, recall, _ = precision_recall_curve(wrong, fitted.oob_decision_function_[:, 1])
    trees = [each.tree_ for each in fitted.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
    forest = Forest(
        roots=roots.astype(np.int32),
        feature=np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.int32),
        threshold=np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        children=np.concatenate(
            [root + np.where(c < 0, np.arange(len(c))[:, None], c) for root, c in zip(roots, children, strict=True)]
        ).astype(np.int32),
        score=np.concatenate([tree.value[:, 0, 1] for tree in trees]).astype(np.float32),
    )
    return forest, float(np.max(2 * precision * recall / np.maximum(precision + recall, 1e-9)))
