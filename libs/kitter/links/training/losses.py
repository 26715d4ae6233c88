"""Losses over a table of scores, a row for each query, in which a rival that must not count is minus infinity."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

ADVERSARIAL_TEMPERATURE = 1.0
LABEL_SMOOTHING = 0.1


class Loss(NamedTuple):
    of: Callable[[Tensor, Tensor], Tensor]
    """From the scores and the column of each row's answer."""
    spares_known_facts: bool
    """Whether a query's other true answers are kept out of its rivals."""
    corrects_sampling: bool
    """Whether a sampled rival stands for all those that were not drawn."""


def _self_adversarial(scores: Tensor, answers: Tensor) -> Tensor:
    """Each rival counts as much as the model now believes it."""
    right, rivals = _apart(scores, answers)
    beliefs = (ADVERSARIAL_TEMPERATURE * rivals.detach()).softmax(dim=1)
    return (functional.softplus(-right) + (beliefs * functional.softplus(rivals)).sum(dim=1)).mean()


def _smoothed_cross_entropy(scores: Tensor, answers: Tensor) -> Tensor:
    """Binary, with the answer weighing as much as all its rivals."""
    right, rivals = _apart(scores, answers)
    counted = (scores > -torch.inf).sum(dim=1)
    found = functional.binary_cross_entropy_with_logits(right, torch.full_like(right, 1 - LABEL_SMOOTHING))
    return found + (functional.softplus(rivals).sum(dim=1) / counted.sqrt()).mean()


def _apart(scores: Tensor, answers: Tensor) -> tuple[Tensor, Tensor]:
    return scores.gather(1, answers[:, None])[:, 0], scores.scatter(1, answers[:, None], -torch.inf).clamp(min=-1e4)


SOFTMAX = Loss(functional.cross_entropy, spares_known_facts=False, corrects_sampling=True)
FILTERED_SOFTMAX = Loss(functional.cross_entropy, spares_known_facts=True, corrects_sampling=True)
SELF_ADVERSARIAL = Loss(_self_adversarial, spares_known_facts=True, corrects_sampling=False)
SMOOTHED_CROSS_ENTROPY = Loss(_smoothed_cross_entropy, spares_known_facts=True, corrects_sampling=False)
