"""Train link predictors in torch and export them to ONNX. Start at `train.train`."""

import os

# torch reads this as it loads. Without huge pages, faulting in each step's tensors costs more than the arithmetic.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
