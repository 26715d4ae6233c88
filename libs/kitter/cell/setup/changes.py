"""Say how two layouts differ, and bring together two that have grown apart."""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from kitter.cell.camera import Optics
from kitter.cell.places import Box, Place
from kitter.cell.setup.layout import Layout


class _Thing(NamedTuple):
    key: Literal["places", "obstacles", "cameras", "operator_zone", "home_rad"]
    name: str = ""

    def __str__(self) -> str:
        return {
            "places": self.name,
            "obstacles": f"the obstacle {self.name}",
            "cameras": f"the camera {self.name}",
            "operator_zone": "the operator's zone",
            "home_rad": "the arm's home",
        }[self.key]


def changes(old: Layout, new: Layout) -> list[str]:
    before, after = _things(old), _things(new)
    lines = [f"Removed {thing}" for thing in before if thing not in after]
    for thing, value in after.items():
        if thing not in before:
            lines.append(f"Added {thing}" + (f" for {value.part}" if isinstance(value, Place) and value.part else ""))
        elif value != before[thing]:
            lines.append(f"Changed {thing}: {', '.join(_differences(before[thing], value))}")
    return lines


def merged(common: Layout, ours: Layout, theirs: Layout) -> tuple[Layout, list[str]]:
    """With the changes that each has made to `common`. Also names the things that both changed; those are theirs."""
    base, things, other = _things(common), _things(ours), _things(theirs)
    changed = [thing for thing in base | other if base.get(thing) != other.get(thing)]
    disputed = [str(thing) for thing in changed if things.get(thing) not in (base.get(thing), other.get(thing))]
    fields: dict[str, Any] = {"places": {}, "obstacles": {}, "cameras": {}}
    for thing, value in (things | {thing: other.get(thing) for thing in changed}).items():
        if value is not None and thing.key in ("operator_zone", "home_rad"):
            fields[thing.key] = value
        elif value is not None:
            fields[thing.key][thing.name] = value
    return Layout(**fields), disputed


def emptied_bins(old: Layout, new: Layout) -> list[str]:
    """Those that are gone, or hold another part."""
    return [name for name, _ in sorted(old.bins().items() - new.bins().items())]


def _things(layout: Layout) -> dict[_Thing, Any]:
    things = {
        **{_Thing("places", name): place for name, place in layout.places.items()},
        **{_Thing("obstacles", name): box for name, box in layout.obstacles.items()},
        **{_Thing("cameras", name): optics for name, optics in layout.cameras.items()},
        _Thing("operator_zone"): layout.operator_zone,
        _Thing("home_rad"): layout.home_rad,
    }
    return {thing: value for thing, value in things.items() if value is not None}


def _differences(old: Any, new: Any) -> Iterator[str]:
    if isinstance(new, Optics):
        moved_m = math.dist(old.base_tform_camera.translation_m, new.base_tform_camera.translation_m)
        yield f"calibrated anew, {_mm(moved_m)} mm from where it was taken to be"
    elif isinstance(new, Place | Box):
        if new.centre_m != old.centre_m:
            yield f"moved by {_mm(math.dist(old.centre_m, new.centre_m))} mm"
        if new.size_m != old.size_m:
            yield f"now {' by '.join(map(_mm, new.size_m))} mm"
        if isinstance(new, Place):
            yield from _other_uses(old, new)
    else:
        yield f"a joint turns by up to {math.degrees(max(abs(a - b) for a, b in zip(old, new, strict=True))):.1f}°"


def _other_uses(old: Place, new: Place) -> Iterator[str]:
    words = {
        "kind": f"now a {new.kind}",
        "part": f"now holds {new.part or 'no part'}",
        "cup": f"in cups of {new.cup.parts}" if new.cup else "without cups",
        "walled": "with walls" if new.walled else "without walls",
        "camera": f"watched by {new.camera}",
    }
    return (text for key, text in words.items() if getattr(old, key) != getattr(new, key))


def _mm(length_m: float) -> str:
    return f"{round(1000 * length_m, 1):g}"
