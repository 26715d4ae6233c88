"""Teach the judge to tell the parts from one another and from everything else."""

from collections.abc import Container, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kitter.vision.detection.card import Look
from kitter.vision.teaching.close_ups import CloseUps
from kitter.vision.teaching.collage import Instance
from kitter.vision.teaching.fitting import Fitting, stacked
from kitter.vision.teaching.networks import Judge

PARTS, PIECES, MISTAKES, OTHER_THINGS = 22, 2, 5, 3
"""In a batch."""
LEARNING_RATE = 2e-3
_HELD_OUT_UNTIL = 0.55
"""For this share of the steps, some photos of each part are kept back, to learn which parts are confused."""
_TRIALS = 96
_EMBEDDINGS, _SHRINKAGE = 1200, 0.02


class JudgeLessons:
    def __init__(self, judge: Judge, close_ups: CloseUps) -> None:
        self._judge = judge
        self._close_ups = close_ups
        self.confusion = np.eye(len(close_ups.looks))
        """On photos that were kept back, the share of each look (row) that was taken for each (column)."""

    def fit(self, steps: int) -> Iterator[None]:
        """Yields after each step."""
        close_ups, everything = self._close_ups, self._close_ups.collage.instances
        kept_back = {look: _kept_back(instances) for look, instances in everything.items()}
        shown = {
            look: [each for each in everything[look] if each.picture not in kept_back[look]] for look in everything
        }
        fitting, pick = Fitting(self._judge, steps, LEARNING_RATE), close_ups.collage.pick
        for step in fitting:
            if step == int(_HELD_OUT_UNTIL * steps):
                self._measure_confusion(kept_back)
                shown = everything
            examples = [close_ups.of_part(pick(shown[pick(close_ups.looks)])) for _ in range(PARTS)]
            examples += [close_ups.of_piece() for _ in range(PIECES)]
            examples += [close_ups.of_mistake() for _ in range(MISTAKES)]
            examples += [close_ups.of_other_thing() for _ in range(OTHER_THINGS)]
            crops, zooms, channels, poses = stacked(examples)
            logits, given, _ = self._judge.answer(crops, zooms)
            errors = functional.smooth_l1_loss(given, poses, reduction="none", beta=0.05)[:PARTS]
            turned = poses[:PARTS, 4:].any(1)
            pose_loss = (errors[:, :2].sum(1) + 2 * errors[:, 2:4].sum(1) + 2 * errors[:, 4:].sum(1) * turned).mean()
            fitting.descend(functional.cross_entropy(logits, channels, label_smoothing=0.01) + 0.5 * pose_loss)
            yield

    def remember(self) -> list[float]:
        """Store how each look's embeddings are spread, and return how far from them a sure crop of it may be."""
        judge, looks = self._judge, self._close_ups.looks
        count = max(_TRIALS, _EMBEDDINGS // len(looks))
        embeddings = torch.stack([self._answers(self._close_ups.collage.instances[look], count)[2] for look in looks])
        taught, others = embeddings[:, count // 4 :], embeddings[:, : count // 4]
        deviations = (taught - taught.mean(1, keepdim=True)).flatten(0, 1).double()
        spread = deviations.std(0) + 1e-3 * deviations.std()
        variances, axes = torch.linalg.eigh(torch.cov((deviations / spread).T))
        judge.whitening = (axes / spread[:, None] / ((variances + _SHRINKAGE) * len(variances)).sqrt()).float()
        judge.taught = taught.mean(1) @ judge.whitening
        usual = (judge.distances(of_look)[:, channel].quantile(0.9) for channel, of_look in enumerate(others))
        return [round(self._close_ups.collage.variety.latitude * float(distance), 4) for distance in usual]

    def _measure_confusion(self, kept_back: Mapping[Look, Container[int]]) -> None:
        for row, look in enumerate(self._close_ups.looks):
            instances = self._close_ups.collage.instances[look]
            logits, *_ = self._answers([each for each in instances if each.picture in kept_back[look]] or instances)
            self.confusion[row] = np.bincount(logits[:, :-1].argmax(1), minlength=len(self.confusion)) / len(logits)

    def _answers(self, instances: Sequence[Instance], count: int = _TRIALS) -> tuple[Tensor, Tensor, Tensor]:
        spread = self._close_ups.collage.random.permutation(len(instances))
        crops, zooms, *_ = stacked(
            [self._close_ups.of_part(instances[index]) for index in np.resize(spread, count).tolist()]
        )
        with torch.no_grad():
            answers = self._judge.eval().answer(crops, zooms)
        self._judge.train()
        return answers


def _kept_back(instances: Sequence[Instance]) -> list[int]:
    """Every fourth of their photos, if there are others."""
    return sorted({instance.picture for instance in instances})[1::4]
