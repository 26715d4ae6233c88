"""The one training loop: it averages weights, keeps the best on validation, stops in time, and resumes."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from kitter.errors import BadInput
from kitter.files.text import replacing

Net = TypeVar("Net", bound=nn.Module)

AVERAGE_EVERY_STEPS = 8
PATIENCE_CHECKS = 4
CHECKS_GROW_BY = 1.25
SAVE_EVERY_S = 30


@dataclass(frozen=True)
class Task(Generic[Net]):
    name: str
    network: Net
    optimizer: torch.optim.Optimizer
    loss: Callable[[int, np.random.Generator], Tensor]
    """Of the step with this number. It may depend on nothing else but the weights and torch's generator."""
    validate: Callable[[Net], float]
    """Higher is better."""
    first_check: int
    averaged_share: float = 1 / 8
    """About how much of the run so far the averaged weights remember."""


@dataclass(frozen=True)
class Run:
    """What a stage of training may spend, and where it reports."""

    seed: int
    deadline_s: float
    """On `time.monotonic`; infinite if only `steps` limits the run."""
    steps: int | None
    checkpoints: Path | None
    report: Callable[[str], None]

    @property
    def left_s(self) -> float:
        return self.deadline_s - time.monotonic()

    def share(self, fraction: float) -> "Run":
        """The same run with a part of the time that is left."""
        return replace(self, deadline_s=time.monotonic() + fraction * self.left_s)


@dataclass
class _Progress:
    step: int = 0
    next_check: int = 0
    stale_checks: int = 0
    best_score: float = -math.inf


def fit(task: Task[Net], run: Run) -> tuple[Net, int]:
    """Return the best network, and the number of steps taken.

    The learning rate is constant and validation is scheduled by step, so the clock decides only where a run ends.
    """
    average, best = copy.deepcopy(task.network).eval(), copy.deepcopy(task.network).eval()
    networks = nn.ModuleDict({"latest": task.network.train(), "average": average, "best": best})
    progress = _Progress(next_check=task.first_check)
    checkpoint = run.checkpoints / f"{task.name}.safetensors" if run.checkpoints else None
    if checkpoint and checkpoint.exists():
        progress = _restore(checkpoint, networks, task.optimizer)
        run.report(f"{task.name}: resuming at step {progress.step}")
    saved_s, check_s = time.monotonic(), 0.0
    while progress.stale_checks < PATIENCE_CHECKS and progress.step < (run.steps or math.inf):
        _take_step(task, average, run.seed, progress.step)
        progress.step += 1
        if run.left_s < check_s:
            break
        if progress.step == progress.next_check:
            started_s = time.monotonic()
            _check(task, average, best, progress, run)
            check_s = time.monotonic() - started_s
            progress.next_check = max(int(progress.step * CHECKS_GROW_BY), progress.step + task.first_check)
        if checkpoint and time.monotonic() - saved_s > SAVE_EVERY_S:
            _save(checkpoint, networks, task.optimizer, progress)
            saved_s = time.monotonic()
    if checkpoint:
        _save(checkpoint, networks, task.optimizer, progress)
    if progress.stale_checks < PATIENCE_CHECKS:
        _check(task, average, best, progress, run)
    return best, progress.step


def _take_step(task: Task[Net], average: Net, seed: int, step: int) -> None:
    generator = np.random.default_rng([seed, step])
    torch_seed = int(generator.integers(2**62))
    torch.default_generator.manual_seed(torch_seed)
    for device_generator in torch.cuda.default_generators:
        device_generator.manual_seed(torch_seed)
    task.optimizer.zero_grad()
    torch.autograd.backward(task.loss(step, generator))
    task.optimizer.step()
    if step % AVERAGE_EVERY_STEPS == 0 or step < AVERAGE_EVERY_STEPS:
        weight = min(AVERAGE_EVERY_STEPS / (task.averaged_share * (step + 1)), 1)
        for mean, latest in zip(average.parameters(), task.network.parameters(), strict=True):
            mean.data.lerp_(latest.data, weight)


def _check(task: Task[Net], average: Net, best: Net, progress: _Progress, run: Run) -> None:
    score = task.validate(average)
    run.report(f"{task.name}: step {progress.step}, validation {score:.4f}")
    progress.stale_checks = 0 if score > progress.best_score + 1e-4 else progress.stale_checks + 1
    if score >= progress.best_score:
        progress.best_score = score
        best.load_state_dict(average.state_dict())


def _save(path: Path, networks: nn.Module, optimizer: torch.optim.Optimizer, progress: _Progress) -> None:
    tensors = {f"networks/{name}": value for name, value in networks.state_dict().items()}
    tensors |= {f"progress/{name}": torch.from_numpy(np.array(value)) for name, value in vars(progress).items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    with replacing(path) as file:
        file.write(safetensors.torch.save(tensors))


def _restore(path: Path, networks: nn.Module, optimizer: torch.optim.Optimizer) -> _Progress:
    try:
        groups: dict[str, dict[str, Tensor]] = {}
        for key, value in safetensors.torch.load(path.read_bytes()).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = value.clone()
        networks.load_state_dict(groups.pop("networks"))
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise BadInput(f"{path}: cannot be resumed ({error}); train without --resume") from error
    progress = _Progress()
    vars(progress).update({name: value.item() for name, value in groups.pop("progress").items()})
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(i): state for i, state in groups.items()}})
    return progress
