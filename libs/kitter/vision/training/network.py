"""A centre-point network on the first stages of a pretrained MobileNetV4."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
_STAGES = 3
_RARE_LOGIT = -4.0


class Maps(NamedTuple):
    """See `kitter.vision.detector.OUTPUTS`."""

    centre: Tensor
    look: Tensor
    offset: Tensor
    turn: Tensor
    cover: Tensor


def _convolution(inputs: int, outputs: int, side: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class Network(nn.Module):
    def __init__(self, looks: int, *, pretrained: bool) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=pretrained)
        first = backbone.get_submodule("conv_stem")
        first.weight = nn.Parameter(first.get_parameter("weight").flip(1))  # It learned on red, green, blue.
        self.stem = nn.Sequential(first, backbone.get_submodule("bn1"))
        self.stages = nn.ModuleList(backbone.get_submodule(f"blocks.{stage}") for stage in range(_STAGES))
        self.from_16 = _convolution(96, 64, 1)
        self.at_8 = _convolution(64, 64, 3)
        self.from_8 = _convolution(64, 32, 1)
        self.at_4 = _convolution(32, 32, 3)
        self.fine = nn.Conv2d(32, 5, 1)
        self.coarse = nn.Conv2d(64, looks + 2, 1)
        assert self.fine.bias is not None
        with torch.no_grad():
            self.fine.bias[[0, 3, 4]] = _RARE_LOGIT

    def forward(self, image: Tensor) -> Maps:
        """`image` has the shape (batch, height, width, 3): blue, green and red from 0 to 255."""
        colours = (image.permute(0, 3, 1, 2).float() - 114) / 58
        by_4 = self.stages[0](self.stem(colours))
        by_8 = self.stages[1](by_4)
        by_16 = self.stages[2](by_8)
        by_8 = self.at_8(by_8 + _doubled(self.from_16(by_16)))
        by_4 = self.at_4(by_4 + _doubled(self.from_8(by_8)))
        # What a part is and how it is turned needs a wide view; where it is needs a sharp one.
        fine, coarse = self.fine(by_4).float(), _doubled(self.coarse(by_8)).float()
        return Maps(centre=fine[:, :1], look=coarse[:, 2:], offset=fine[:, 1:3], turn=coarse[:, :2], cover=fine[:, 3:])
