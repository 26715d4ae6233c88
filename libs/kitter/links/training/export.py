"""Make torch modules callable on numpy arrays: directly while training, and as ONNX for serving."""

import inspect
import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from torch import nn

from kitter.links.scorers import Network

# Pinned, because a new exporter can write what the serving runtime refuses.
OPSET = 17
IR_VERSION = 8


def as_network(module: nn.Module) -> Network:
    def run(*inputs: NDArray[Any]) -> list[NDArray[Any]]:
        device = next(module.parameters()).device
        with torch.no_grad():
            outputs = module(*(torch.from_numpy(array).to(device) for array in inputs))
        return [output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs])]

    return run


def module_to_onnx(module: nn.Module, examples: Sequence[torch.Tensor], outputs: Sequence[str]) -> bytes:
    """The inputs are named as `forward` names them, and may have any size."""
    inputs = list(inspect.signature(module.forward).parameters)
    axes = {name: list(range(example.dim())) for name, example in zip(inputs, examples, strict=True)}
    file: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter is deprecated, but the other takes seconds out of a training run's minutes.
        torch.onnx.export(
            module.cpu().eval(),
            tuple(examples),
            file,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return bytes(file.getvalue())


def tables_to_onnx(tables: Mapping[str, NDArray[Any]]) -> bytes:
    """A model without inputs that returns the tables."""
    tensors = [onnx.numpy_helper.from_array(table, name) for name, table in tables.items()]
    outputs = [onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims) for tensor in tensors]
    graph = onnx.helper.make_graph([], "tables", [], outputs, tensors)
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
    return bytes(model.SerializeToString())
