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
        learning_rate=0.003,
        steps_per_epoch=100,
    )


METHODS = {
    "argat": _argat(mutual_information=False, kan=False),
    "argat-mi": _argat(mutual_information=True, kan=False),
    "argat-kan": _argat(mutual_information=False, kan=True),
    "argat-mi-kan": _argat(mutual_information=True, kan=True),
    "rotate": Method(_table(0.1), lambda _: decoders.RotatE(margin=6), losses.SELF_ADVERSARIAL, 0.01),
    "distmult": Method(_table(0.1), lambda _: decoders.DistMult(), losses.SELF_ADVERSARIAL, 0.01, n3_weight=0.005),
    "complex": Method(_table(0.1), lambda _: decoders.ComplEx(), losses.SELF_ADVERSARIAL, 0.01, n3_weight=0.005),
    "transe": Method(_table(0.1), lambda _: decoders.TransE(margin=6), losses.SELF_ADVERSARIAL, 0.01),
    "hgcn-transe": Method(
        encoders.RelationalGcn,
        lambda _: decoders.TransE(margin=6),
        losses.SMOOTHED_CROSS_ENTROPY,
        learning_rate=0.003,
        width=100,
        steps_per_epoch=30,
    ),
}


def complex_n3(graph: Graph) -> Method:
    """The embedding in `auto`. It is no wider than the facts can fill."""
    return Method(
        _table(0.01),
        lambda _: decoders.ComplEx(),
        losses.SOFTMAX,
        learning_rate=0.1,
        width=min(512, 2 * graph.entity_count),
        optimizer=torch.optim.Adagrad,
        n3_weight=0.05,
    )
