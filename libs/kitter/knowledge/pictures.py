"""Keep the pictures of steps, each once, however many releases show it."""

from collections.abc import Iterable, Mapping

from kitter.errors import NotFound
from kitter.knowledge.store import Batch, Store
from kitter.recipes.pictures import for_screen, picture_id
from kitter.v1.graph_pb2 import Record

_PICTURE = "picture"


def add_picture(store: Store, content: bytes) -> str:
    name = picture_id(content)
    if not store.record(_PICTURE, name):
        store.write(Batch(records=new_pictures(store, {name: for_screen(content)})))
    return name


def new_pictures(store: Store, jpegs: Mapping[str, bytes]) -> list[Record]:
    return [
        Record(kind=_PICTURE, key=name, group=_PICTURE, body=jpeg)
        for name, jpeg in sorted(jpegs.items())
        if not store.record(_PICTURE, name)
    ]


def picture(store: Store, name: str) -> bytes:
    if (record := store.record(_PICTURE, name)) is None:
        raise NotFound(f"the store has no picture {name[:64]!r}")
    return record.body


def require_pictures(store: Store, names: Iterable[str]) -> None:
    for name in set(names):
        picture(store, name)
