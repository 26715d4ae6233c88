# One target for each service, and two for commands: `admin` and `train`. `make images` builds them all.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS python
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates python3 \
    && rm -rf /var/lib/apt/lists/*

FROM python AS builder
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends python3-venv \
    && python3 -m venv /tools && /tools/bin/pip install --quiet uv
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY libs /source/libs
COPY services /source/services
RUN /tools/bin/uv build --quiet --wheel --out-dir /tools /source && cp /source/constraints.txt /tools/
COPY deploy/add-kitter /tools/

FROM python AS core
RUN python3 -m venv --without-pip /opt/kitter && useradd --uid 10001 --no-create-home --home-dir /tmp kitter \
    && install -d -o kitter -g kitter /data /credentials /setup
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter
ENV PATH=/opt/kitter/bin:$PATH \
    KITTER_HOME=/data/home \
    NUMBA_CACHE_DIR=/data/home/run/numba \
    ORT_DISABLE_TELEMETRY=1 \
    OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1
WORKDIR /tmp

FROM core AS state
USER 10001
ENTRYPOINT ["kitter", "serve", "state"]

FROM core AS perception
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter perception
USER 10001
ENTRYPOINT ["kitter", "serve", "perception"]

FROM core AS graph
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter graph
USER 10001
ENTRYPOINT ["kitter", "serve", "graph"]

FROM core AS inference
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter inference
USER 10001
ENTRYPOINT ["kitter", "serve", "inference"]

FROM core AS transfer
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter transfer
USER 10001
ENTRYPOINT ["kitter", "serve", "transfer"]

FROM core AS motion
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter motion
USER 10001
ENTRYPOINT ["kitter", "serve", "motion"]

FROM core AS console
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter console
USER 10001
ENTRYPOINT ["kitter", "serve", "console"]

FROM core AS archive
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter archive
USER 10001
ENTRYPOINT ["kitter", "serve", "archive"]

FROM core AS simulator
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter simulator
USER 10001
ENTRYPOINT ["kitter", "serve", "simulator"]

FROM core AS admin
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends busybox-static && rm -rf /var/lib/apt/lists/* \
    && ln -s /opt/kitter/lib/python3*/site-packages/kitter/example/models /example-models
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter graph
USER 10001
ENTRYPOINT ["kitter"]

FROM core AS train
# `cpu` takes PyTorch's own build for processors, which leaves out 4 GB of CUDA.
ARG UV_TORCH_BACKEND
RUN --mount=from=builder,source=/tools,target=/tools /tools/add-kitter train
# A cell has no internet, so the pretrained backbone comes along.
ENV HF_HOME=/opt/huggingface HF_HUB_DISABLE_XET=1
RUN python -c 'from kitter.vision.teaching.networks import Finder; Finder()' && chmod -R a+rX $HF_HOME && rm -rf /tmp/*
ENV HF_HUB_OFFLINE=1
USER 10001
ENTRYPOINT ["kitter"]
