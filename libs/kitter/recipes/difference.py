"""Say in words how two recipes differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from kitter.recipes.model import Recipe

Subject = Literal["recipe", "part", "step"]
_Fields = Mapping[str, Any]

_WORDS = {"after": "predecessor", "parts": "part", "size_mm": "size [mm]", "mass_g": "mass [g]"}
_LISTS = {"after", "tools", "materials", "standards", "precautions", "variants", "hides"}
_PROVENANCE = {"sources", "sentences"}


@dataclass(frozen=True)
class Change:
    kind: Literal["added", "removed", "changed"]
    subject: Subject
    id: str
    message: str


def difference(old: Recipe, new: Recipe) -> list[Change]:
    """Parts and steps are paired by id. Where in its documents something stands is no difference."""
    before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
    old_steps, new_steps = ({step["id"]: step for step in each.pop("steps")} for each in (before, after))
    parts = list(_members("part", before.pop("parts"), after.pop("parts")))
    own = [Change("changed", "recipe", new.product, words) for words in _fields(before, after)]
    return [*own, *parts, *_members("step", old_steps, new_steps), *_order(list(old_steps), list(new_steps))]


def _members(subject: Subject, old: Mapping[str, _Fields], new: Mapping[str, _Fields]) -> Iterator[Change]:
    for name, fields in old.items():
        if name not in new:
            yield Change("removed", subject, name, f"{subject} {name!r} is gone: {_summary(fields)}")
    for name, fields in new.items():
        if name not in old:
            yield Change("added", subject, name, f"{subject} {name!r} is new: {_summary(fields)}")
        else:
            for words in _fields(old[name], fields):
                yield Change("changed", subject, name, f"{subject} {name!r}: {words}")


def _order(old: list[str], new: list[str]) -> Iterator[Change]:
    shared = {*old} & {*new}
    for was, now in zip(*([step for step in steps if step in shared] for steps in (old, new)), strict=True):
        if was != now:
            yield Change("changed", "step", now, f"step {now!r} is now written before {was!r}")
            return


def _summary(fields: _Fields) -> str:
    return str(fields["text"]) if "text" in fields else f"{fields['quantity']} x {fields['name']}"


def _fields(old: _Fields, new: _Fields) -> Iterator[str]:
    for key in (key for key in new if key not in _PROVENANCE and old[key] != new[key]):
        was, now, word = old[key], new[key], _WORDS.get(key, key)
        if key == "parts" and None not in (was, now):
            yield from _counts(was, now)
        elif key == "parts":
            yield "its parts are now " + ("unknown" if now is None else _counted(now))
        elif key in _LISTS:
            yield from (f"no longer has the {word.removesuffix('s')} {each!r}" for each in was if each not in now)
            yield from (f"now has the {word.removesuffix('s')} {each!r}" for each in now if each not in was)
        else:
            yield f"{word} was {_shown(was)}, is now {_shown(now)}"


def _counts(old: Mapping[str, int], new: Mapping[str, int]) -> Iterator[str]:
    for part in {**old, **new}:
        if part not in new:
            yield f"no longer {'takes' if old[part] else 'works on'} {part!r}"
        elif part not in old:
            yield f"now takes {new[part]} of {part!r}" if new[part] else f"now works on {part!r}"
        elif old[part] != new[part]:
            yield f"took {old[part]} of {part!r}, now takes {new[part]}"


def _counted(parts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} of {part!r}" for part, count in parts.items()) or "none"


def _shown(value: object) -> str:
    return "not given" if value is None else repr(value)
