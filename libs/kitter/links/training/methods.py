"""Each embedding method as an encoder, a decoder, a loss and its settings."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

from kitter.links.graph import Graph
from kitter.links.training import decoders, encoders, losses


@dataclass(frozen=True)
class Method:
    encoder: Callable[[Graph, int], encoders.Encoder]
    decoder: Callable[[int], decoders.Decoder]
    loss: losses.Loss
    learning_rate: float
    width: int = 200
    optimizer: type[torch.optim.Adam | torch.optim.Adagrad] = torch.optim.Adam
    n3_weight: float = 0.0
    """Of the cubed magnitudes of each fact's vectors."""
    dura_weight: float = 0.0
    """Of the squared lengths of each query and its answer, which a decoder with weights of its own cannot evade."""
    relation_weight: float = 0.25
    """Of relation completion, beside entity completion."""
    facts_per_step: int = 256
    steps_per_epoch: int = 200
    """A large graph takes larger batches, because part of a step's cost grows with the graph."""
    uniform_rivals: int = 1024


def _table(scale: float) -> Callable[[Graph, int], encoders.Encoder]:
    return lambda graph, width: encoders.Table(graph, width, scale)


def _argat(*, mutual_information: bool, kan: bool) -> Method:
    return Method(
        lambda graph, width: encoders.ArgatEncoder(graph, width, mutual_information=mutual_information),
        decoders.FourierKan if kan else lambda _: decoders.DistMult(),
        losses.FILTERED_SOFTMAX,
        learning_rate=0.006,
        dura_weight=0.12,
        steps_per_epoch=100,
        facts_per_step=128,
    )


def _self_adversarial(decoder: decoders.Decoder, n3_weight: float = 0.0) -> Method:
    return Method(
        _table(0.1),
        lambda _: decoder,
        losses.SELF_ADVERSARIAL,
        learning_rate=0.02,
        width=100,
        n3_weight=n3_weight,
        facts_per_step=128,
        uniform_rivals=256,
    )


METHODS = {
    "argat": _argat(mutual_information=False, kan=False),
    "argat-mi": _argat(mutual_information=True, kan=False),
    "argat-kan": _argat(mutual_information=False, kan=True),
    "argat-mi-kan": _argat(mutual_information=True, kan=True),
    "rotate": _self_adversarial(decoders.RotatE(margin=3)),
    "distmult": _self_adversarial(decoders.DistMult(), n3_weight=0.02),
    "complex": _self_adversarial(decoders.ComplEx(), n3_weight=0.02),
    "transe": _self_adversarial(decoders.TransE(margin=3)),
    "hgcn-transe": Method(
        encoders.RelationalGcn,
        lambda _: decoders.TransE(margin=3),
        losses.SMOOTHED_CROSS_ENTROPY,
        learning_rate=0.01,
        width=64,
        steps_per_epoch=30,
        uniform_rivals=256,
    ),
}


def sparseness(graph: Graph) -> float:
    """A factor for penalties: the fewer facts an entity has, the sooner its vector learns them by heart."""
    return min(max(3 * graph.entity_count / len(graph.facts), 0.1), 1)


def complex_n3(graph: Graph) -> Method:
    """The embedding in `auto`. It is no wider than the facts can fill."""
    return Method(
        _table(0.01),
        lambda _: decoders.ComplEx(),
        losses.SOFTMAX,
        learning_rate=0.1,
        width=min(256, 2 * graph.entity_count),
        optimizer=torch.optim.Adagrad,
        n3_weight=0.1 * sparseness(graph),
    )
