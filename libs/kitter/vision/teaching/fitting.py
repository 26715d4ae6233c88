"""The training loop that both networks use."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

_WARM_UP = 0.05


class Fitting:
    def __init__(self, network: nn.Module, steps: int, learning_rate: float) -> None:
        self._network = network.to(memory_format=torch.channels_last)
        self._steps = steps
        self._learning_rate = learning_rate
        self._optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)

    def __iter__(self) -> Iterator[int]:
        for step in range(self._steps):
            share = (step + 0.5) / self._steps
            self._optimiser.param_groups[0]["lr"] = self._learning_rate * min(share / _WARM_UP, 1.5 * (1 - share), 1)
            yield step

    def descend(self, loss: Tensor) -> None:
        self._optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self._network.parameters(), 5.0, foreach=True)
        self._optimiser.step()


def stacked(examples: Sequence[Sequence[Any]]) -> list[Tensor]:
    """Each field of the examples as one tensor."""
    return [torch.from_numpy(np.stack(values)) for values in zip(*examples, strict=True)]
