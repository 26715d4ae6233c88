"""Fit the network to labelled pictures and write a detector's folder."""

import hashlib
import logging
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor
from torch.nn import functional

from kitter.files.models import checksums, make_room, write_model
from kitter.vision.card import NETWORK_FILE, Card
from kitter.vision.detector import OUTPUTS, SIDE_MULTIPLE_PX
from kitter.vision.training.crops import Crop, Cropper
from kitter.vision.training.labels import Picture
from kitter.vision.training.network import Maps, Network

BATCH = 16
LEARNING_RATE = 4e-3
THRESHOLD = 0.4
OPSET = 18
IR_VERSION = 10


def train(
    pictures: Iterable[Picture], folder: Path, *, scale: float, steps: int, seed: int, pretrained: bool = True
) -> Card:
    """Write a detector of everything that is labelled in `pictures` to `folder`."""
    make_room(folder, Card, "a detector")
    pictures = [picture.scaled(scale) for picture in pictures]
    looks = sorted({label.look for p in pictures for label in p.labels}, key=lambda look: (look.part, look.cup))
    torch.manual_seed(seed)
    network = Network(len(looks), pretrained=pretrained)
    _fit(network, Cropper(pictures, looks, seed), steps)
    files = {NETWORK_FILE: _to_onnx(network)}
    data = hashlib.sha256()
    for picture in pictures:
        data.update(picture.image.tobytes())
    card = Card(
        format=1,
        kind="detector",
        files=checksums(files),
        data_sha256=data.hexdigest(),
        looks=tuple(looks),
        scale=scale,
        threshold=THRESHOLD,
    )
    write_model(folder, card, files)
    return card


def _fit(network: Network, cropper: Cropper, steps: int) -> None:
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    for _ in track(range(steps), "Training", console=Console(stderr=True)):
        crops = [cropper.crop() for _ in range(BATCH)]
        batch = {name: torch.from_numpy(np.stack([getattr(crop, name) for crop in crops])) for name in Crop._fields}
        loss = _loss(network(batch["image"]), batch)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        schedule.step()


def _loss(maps: Maps, wanted: dict[str, Tensor]) -> Tensor:
    logits, peak = maps.centre[:, 0], wanted["centre"] == 1
    parts = peak.sum().clamp(min=1)
    # CenterNet's focal loss, which forgives a centre that is found next to the true one.
    missed = torch.sigmoid(-logits) ** 2 * functional.softplus(-logits)
    invented = torch.sigmoid(logits) ** 2 * functional.softplus(logits) * (1 - wanted["centre"]) ** 4
    centre = torch.where(peak, missed, invented * wanted["judged"]).sum()

    batch, row, column = wanted["near"].nonzero(as_tuple=True)
    near = (batch, slice(None), row, column)
    look = functional.cross_entropy(maps.look[near], wanted["look"][batch, row, column], reduction="none")
    offset = (maps.offset[near] - wanted["offset"][near]).abs().sum(1)
    turn = (maps.turn[near] - wanted["turn"][near]).abs().sum(1) * wanted["turn"][near].any(1)
    per_part = ((look + 3 * offset + 2 * turn) * wanted["near"][batch, row, column]).sum()

    cover = functional.binary_cross_entropy_with_logits(maps.cover, wanted["cover"])
    return (centre + per_part) / parts + 10 * cover


def _to_onnx(network: Network) -> bytes:
    rows, columns = torch.export.Dim("rows", min=2), torch.export.Dim("columns", min=2)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # The exporter warns of its own internals.
        program = torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 96, 128, 3, dtype=torch.uint8),),
            input_names=["image"],
            output_names=OUTPUTS,
            dynamic_shapes=[{1: SIDE_MULTIPLE_PX * rows, 2: SIDE_MULTIPLE_PX * columns}],
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    model.ir_version = IR_VERSION
    for node in model.graph.node:
        del node.metadata_props[:]  # Stack traces, with the paths of the machine that trained it.
    return bytes(model.SerializeToString())
