"""Carry the comments of a recipe's file over to the text that replaces it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from ruamel.yaml import YAML, nodes, tokens

_Anchor = tuple[str, ...]
"""The keys that lead to a value, with a step's id in place of its position."""


def with_comments(text: str, commented: str) -> str:
    """Each comment goes above the key that it stood above or beside; if that is gone, above the key around it."""
    if "#" not in commented:
        return text
    old = sorted(_anchors(YAML(typ="base").compose(commented), ()))
    new = {anchor: line for line, anchor in _anchors(YAML(typ="base").compose(text), ())} | {(): 0}
    lines = text.splitlines()
    above: dict[int, list[str]] = defaultdict(list)
    for number, comment, is_alone in _comments(commented):
        index = bisect_left(old, (number, ()))
        if not is_alone and (index == len(old) or old[index][0] > number):
            index -= 1  # Beside an item of a list.
        anchor = old[index][1] if index < len(old) else None
        while anchor and anchor not in new:
            anchor = anchor[:-1]
        above[len(lines) if anchor is None else new[anchor]].append(comment)
    written = []
    for number, line in enumerate([*lines, ""]):
        written += [*(line[: len(line) - len(line.lstrip())] + comment for comment in above[number]), line]
    return "\n".join(written)


def _comments(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each comment's line, its text, and whether it has the line to itself."""
    visible = list(text)
    for token in YAML(typ="base").scan(text):
        if isinstance(token, tokens.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            visible[start:end] = re.sub(r"\S", "x", text[start:end])
    for number, line in enumerate("".join(visible).split("\n")):
        before, sign, comment = line.partition("#")
        if sign:
            yield number, sign + comment, not before.strip()


def _anchors(node: nodes.Node, keys: _Anchor) -> Iterator[tuple[int, _Anchor]]:
    if isinstance(node, nodes.MappingNode):
        for key, value in node.value:
            yield key.start_mark.line, (*keys, key.value)
            yield from _anchors(value, (*keys, key.value))
    elif keys == ("steps",):
        for step in node.value:
            step_id = next(value.value for key, value in step.value if key.value == "id")
            yield step.start_mark.line, (*keys, step_id)
            yield from _anchors(step, (*keys, step_id))
