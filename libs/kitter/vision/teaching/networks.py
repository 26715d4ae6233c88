"""The finder and the judge, each on the first stages of a pretrained MobileNetV4."""

import io
import warnings
from collections.abc import Mapping, Sequence

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from kitter.errors import Unavailable
from kitter.vision.images import Size

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
OPSET = 18
"""The exporter writes the oldest IR version that has it."""
_RARE_LOGIT = -4.0
_HIDDEN = 128


class Backbone(nn.Module):
    """Gives features at strides of 4, 8 and 16 pixels, with 32, 64 and 96 channels."""

    def __init__(self, blocks_at_16: int) -> None:
        super().__init__()
        try:
            whole = timm.create_model(BACKBONE, pretrained=True)
        except (OSError, RuntimeError) as error:
            raise Unavailable(f"the pretrained timm/{BACKBONE} cannot be fetched from Hugging Face: {error}") from error
        first = whole.get_submodule("conv_stem")
        first.weight = nn.Parameter(first.get_parameter("weight").flip(1))  # It learned on red, green, blue.
        self.to_4 = nn.Sequential(first, whole.get_submodule("bn1"), whole.get_submodule("blocks.0"))
        self.to_8 = whole.get_submodule("blocks.1")
        self.to_16 = nn.Sequential(*list(whole.get_submodule("blocks.2").children())[:blocks_at_16])

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`image` has the shape (batch, height, width, 3): blue, green and red from 0 to 255."""
        by_4 = self.to_4((image.permute(0, 3, 1, 2).float() - 114) / 58)
        by_8 = self.to_8(by_4)
        return by_4, by_8, self.to_16(by_8)


class Finder(nn.Module):
    """See `kitter.vision.detection.finder.OUTPUTS`."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(blocks_at_16=4)
        self.from_16 = _convolution(96, 64, 1)
        self.at_8 = _convolution(64, 48, 3)
        self.from_8 = _convolution(48, 32, 1)
        self.at_4 = _convolution(32, 32, 3, groups=32)
        self.fine = nn.Conv2d(32, 3, 1)
        self.coarse = nn.Conv2d(48, 4, 1)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        by_4, by_8, by_16 = self.backbone(image)
        by_8 = self.at_8(by_8 + _doubled(self.from_16(by_16)))
        # How a part lies needs a wide view; where it is needs a sharp one.
        fine = self.fine(self.at_4(by_4 + _doubled(self.from_8(by_8))))
        return fine[:, :1] + _RARE_LOGIT, fine[:, 1:], self.coarse(by_8)


class Judge(nn.Module):
    """See `kitter.vision.detection.judge.OUTPUTS`."""

    whitening: Tensor
    """Maps embeddings to where those of one look vary by 1 in all, and alike in every direction."""
    taught: Tensor
    """The mean of each look's embeddings, whitened."""

    def __init__(self, looks: int, crop_px: Size, usual_log_zoom: float) -> None:
        super().__init__()
        self.backbone = Backbone(blocks_at_16=6)
        self.widen = _convolution(96, 192, 1)
        self.hidden = nn.Linear(192, _HIDDEN)
        self.from_zoom = nn.Linear(1, _HIDDEN)
        self.look = nn.Linear(_HIDDEN, looks + 1)
        cells = crop_px[0] // 16 * (crop_px[1] // 16)
        self.pose = nn.Sequential(_convolution(96, 32, 1), nn.Flatten(), nn.Linear(32 * cells, 6))
        self.register_buffer("whitening", None)
        self.register_buffer("taught", None)
        self._usual_log_zoom = usual_log_zoom

    def answer(self, crops: Tensor, log_zoom: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """With the embedding in place of the distances."""
        by_4, by_8, by_16 = self.backbone(crops)
        zoom = log_zoom[:, None] - self._usual_log_zoom
        hidden = functional.relu(self.hidden(self.widen(by_16).mean((2, 3))) + self.from_zoom(zoom))
        # The last layers keep only what tells the taught parts apart, so a stranger shows in the earlier ones.
        embedding = torch.cat([*(features.mean((2, 3)) for features in (by_4, by_8, by_16)), zoom], dim=1)
        return self.look(hidden), self.pose(by_16), embedding

    def distances(self, embedding: Tensor) -> Tensor:
        return ((embedding @ self.whitening)[:, None] - self.taught).square().sum(2).sqrt()

    def forward(self, crops: Tensor, log_zoom: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        look, pose, embedding = self.answer(crops, log_zoom)
        return look, pose, self.distances(embedding)


def to_onnx(network: nn.Module, inputs: Mapping[str, tuple[Tensor, Sequence[int]]], outputs: Sequence[str]) -> bytes:
    """`inputs` gives an example of each, and which of its axes may vary."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # The tracing exporter is deprecated, and seven times as fast.
        torch.onnx.export(
            network.eval(),
            tuple(example for example, _ in inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: list(axes) for name, (_, axes) in inputs.items()},
            opset_version=OPSET,
            dynamo=False,
        )
    return file.getvalue()


def _convolution(inputs: int, outputs: int, side: int, groups: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, side, padding=side // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)
