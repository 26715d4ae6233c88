"""Fit the networks, with free adversarial training (Shafahi et al., 2019) on the embeddings."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import torch
from torch import Tensor
from torch.nn import functional

from kitter.extraction.training.examples import Batch, Example, shuffled_batches, targets
from kitter.extraction.training.networks import EntityNetwork, RelationNetwork, pointer_loss

PASSES = 14
"""Over the examples, if time allows. A replay counts as one, so adversarial training takes no longer."""
LEAST_STEPS = 200
REPLAYS = 2
RADIUS = 0.04
"""The largest perturbation of a sentence, as a share of the norm of its embeddings."""

_BATCH_SIZE = 20
_LEAST_BATCHES = 6
_ENCODER_RATE = 1e-4
_POINTER_RATE = 1e-3
_WARM_UP = 0.08


def fit(
    entities: EntityNetwork,
    relations: RelationNetwork,
    examples: Sequence[Example],
    *,
    adversarial: bool,
    seed: int,
    until_s: float,
    report: Callable[[str], None],
) -> int:
    """Returns the number of steps. The learning rate runs out with the steps or at `until_s`, whichever is first."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    optimizer = _optimizer(entities.to(device).train(), relations.to(device).train())
    size = min(_BATCH_SIZE, math.ceil(len(examples) / _LEAST_BATCHES))
    steps = max(PASSES * math.ceil(len(examples) / size), LEAST_STEPS)
    draw = random.Random(seed)
    batches = (Batch.of(batch, device) for _ in count() for batch in shuffled_batches(examples, size, draw))
    losses = (loss for batch in batches for loss in replay(entities, relations, batch, REPLAYS if adversarial else 1))
    started_s, progress, step, recent = time.monotonic(), 0.0, 0, []
    while progress < 1:
        recent.append(next(losses))
        step += 1
        torch.nn.utils.clip_grad_norm_([p for group in optimizer.param_groups for p in group["params"]], 1.0)
        share_of_time = (time.monotonic() - started_s) / max(until_s - started_s, 1e-3)
        before, progress = progress, max(step / steps, share_of_time)
        for group, rate in zip(optimizer.param_groups, (_ENCODER_RATE, _POINTER_RATE), strict=True):
            group["lr"] = rate * max(min(progress / _WARM_UP, (1 - before) / (1 - _WARM_UP), 1), 0)
        optimizer.step()
        optimizer.zero_grad()
        if int(20 * progress) > int(20 * before):
            report(f"{min(progress, 1):.0%}: step {step}, loss {sum(recent) / len(recent):.3f}")
            recent = []
    return step


def replay(entities: EntityNetwork, relations: RelationNetwork, batch: Batch, times: int) -> Iterator[float]:
    """Yield each loss with its gradients ready. The same backward pass also worsens the input for the next replay."""
    embedded = entities.embed(batch.pieces) * (batch.pieces >= 0)[..., None]
    radius = RADIUS * embedded.flatten(1).norm(dim=1)[:, None, None]
    perturbation = torch.zeros_like(embedded)
    for _ in range(times):
        perturbation.requires_grad_()
        span_logits, states = entities.point(embedded + perturbation, batch.pieces, batch.bounds)
        pair_logits = relations(states, batch.spans)
        loss = pointer_loss(span_logits, targets(batch.spans, span_logits))
        loss = loss + pointer_loss(pair_logits, targets(batch.links, pair_logits))
        torch.autograd.backward(loss)
        assert perturbation.grad is not None
        perturbation = ascend(perturbation.detach(), perturbation.grad, radius)
        yield loss.item()


def ascend(perturbation: Tensor, gradient: Tensor, radius: Tensor) -> Tensor:
    """Step up each sentence's gradient, and project back into the ball of its `radius`."""
    stepped = perturbation + radius * functional.normalize(gradient, dim=(1, 2))
    norms: Tensor = stepped.norm(dim=(1, 2), keepdim=True)
    return stepped * (radius / norms.clamp(min=1e-12)).clamp(max=1)


def _optimizer(entities: EntityNetwork, relations: RelationNetwork) -> torch.optim.Optimizer:
    encoder = entities.layers.parameters()
    pointers = [*entities.pointer.parameters(), *relations.parameters()]
    return torch.optim.AdamW([{"params": encoder}, {"params": pointers}], betas=(0.9, 0.98), fused=True)
