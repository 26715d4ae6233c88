"""A model's folder as an OCI image in a tar file, which containerd and k3s import."""

import hashlib
import io
import json
import re
import tarfile
from collections.abc import Mapping
from typing import BinaryIO

from kitter.errors import BadInput
from kitter.upgrades.folders import ModelFolder

ARCHITECTURES = ("amd64", "arm64")
_MEDIA = "application/vnd.oci.image"
_NAME = re.compile(r"[a-z0-9.-]+(:\d+)?(/[a-z0-9]+([._-][a-z0-9]+)*)+:\w[\w.-]{0,127}", re.ASCII)


def image_name(model: ModelFolder) -> str:
    """Under `localhost/`, a node never asks a public registry for it."""
    return f"localhost/kitter-model-{model.kind}:{model.id}"


def write_image(file: BinaryIO, model: ModelFolder, name: str) -> None:
    """The image holds `/model` and nothing else. Equal models give equal files."""
    if not _NAME.fullmatch(name):
        raise BadInput(f"{name!r} is not an image's full name, such as {image_name(model)}")
    blobs: dict[str, bytes] = {}

    def blob(media_type: str, contents: bytes | Mapping[str, object]) -> dict[str, object]:
        contents = contents if isinstance(contents, bytes) else json.dumps(contents).encode()
        digest = hashlib.sha256(contents).hexdigest()
        blobs[f"blobs/sha256/{digest}"] = contents
        return {"mediaType": f"{_MEDIA}.{media_type}", "digest": f"sha256:{digest}", "size": len(contents)}

    def document(kind: str, **fields: object) -> dict[str, object]:
        return {"schemaVersion": 2, "mediaType": f"{_MEDIA}.{kind}.v1+json", **fields}

    _write_tar(folder := io.BytesIO(), {f"model/{each}": contents for each, contents in model.files().items()})
    layer, manifests = blob("layer.v1.tar", folder.getvalue()), []
    for platform in ({"architecture": architecture, "os": "linux"} for architecture in ARCHITECTURES):
        config = blob("config.v1+json", platform | {"rootfs": {"type": "layers", "diff_ids": [layer["digest"]]}})
        manifest = blob("manifest.v1+json", document("manifest", config=config, layers=[layer]))
        manifests.append(manifest | {"platform": platform})
    names = {"io.containerd.image.name": name, "org.opencontainers.image.ref.name": name}
    image = blob("index.v1+json", document("index", manifests=manifests)) | {"annotations": names}
    top = {"oci-layout": {"imageLayoutVersion": "1.0.0"}, "index.json": document("index", manifests=[image])}
    _write_tar(file, {path: json.dumps(contents).encode() for path, contents in top.items()} | blobs)


def _write_tar(file: BinaryIO, files: Mapping[str, bytes]) -> None:
    with tarfile.open(fileobj=file, mode="w") as archive:
        for path, contents in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))
