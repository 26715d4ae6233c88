"""Copy all that a store holds to a file, and from there into a new store of either kind."""

import gzip
import zlib
from pathlib import Path

from google.protobuf.message import DecodeError

from kitter.errors import BadInput, Refused
from kitter.example import gearbox
from kitter.files.text import replacing
from kitter.knowledge.facts import RECIPE_SOURCE, key_of
from kitter.knowledge.store import FORMAT, Batch, Pattern, Store
from kitter.v1.graph_pb2 import Snapshot

MAX_MB = 2_000
"""Unpacked. A protobuf message holds no more."""
_MARK = b"kitter graph backup\n"


def snapshot_of(store: Store) -> Snapshot:
    facts = sorted(store.facts(Pattern()), key=key_of)
    return Snapshot(format=FORMAT, records=store.records(), facts=facts, log_positions=store.log_positions())


def restore(store: Store, snapshot: Snapshot) -> None:
    """A new store holds the example's recipe, which the backup's takes the place of."""
    if snapshot.format != FORMAT:
        raise BadInput(f"the backup has the format {snapshot.format}, and this kitter reads {FORMAT}")
    present, example = snapshot_of(store), gearbox().product
    if (present.records, present.facts) == (snapshot.records, snapshot.facts):
        if present.log_positions != snapshot.log_positions:
            store.write(Batch(log_positions={**dict.fromkeys(present.log_positions, 0), **snapshot.log_positions}))
        return
    if len(present.records) > 1 or any(fact.source != RECIPE_SOURCE + example for fact in present.facts):
        raise Refused("the store is not new, and a restore never overwrites; use a new data folder or database")
    store.write(
        Batch(
            removed_records=list(present.records),
            removed_facts=[key_of(fact) for fact in present.facts],
            records=list(snapshot.records),
            facts=list(snapshot.facts),
            log_positions=dict(snapshot.log_positions),
        )
    )


def write_backup(path: Path, snapshot: Snapshot) -> None:
    """Equal stores give equal files."""
    with replacing(path, private=True) as file:
        file.write(gzip.compress(_MARK + snapshot.SerializeToString(deterministic=True), compresslevel=6, mtime=0))


def read_backup(path: Path) -> Snapshot:
    try:
        with gzip.open(path) as file:
            if file.read(len(_MARK)) != _MARK:
                raise BadInput(f"{path}: not a backup of kitter's graph")
            contents = b"".join(piece for _ in range(MAX_MB) if (piece := file.read(1_000_000)))
            if file.read(1):
                raise BadInput(f"{path}: larger than the limit of {MAX_MB} MB unpacked")
        return Snapshot.FromString(contents)
    except (gzip.BadGzipFile, EOFError, zlib.error, DecodeError) as error:
        raise BadInput(f"{path}: damaged, or not a backup of kitter's graph: {error}") from error
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
