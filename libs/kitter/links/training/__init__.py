"""Train link predictors in torch and export them to ONNX. Start at `train.train`."""

import os

# torch reads these as it loads. Without huge pages, faulting in each step's tensors costs more than the arithmetic.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
# A thread that spins for long while it waits makes training many times slower as soon as another program wants a core.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
