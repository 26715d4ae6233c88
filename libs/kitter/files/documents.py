"""Read YAML into a checked model, with the line of every fault, and write it back."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.representer import SafeRepresenter

from kitter.errors import BadInput, unknown_name
from kitter.files.text import read_text

MAX_MB = 2
MAX_DEPTH = 20
MAX_VALUES = 500_000

Keys = tuple[str | int, ...]
"""The way from a document's root to one of its values."""


class Document(BaseModel):
    """A part of a file that people write. An unknown key is an error, since it is usually a misspelt one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)


Model = TypeVar("Model", bound=BaseModel)


class Malformed(BadInput):
    """A YAML document with wrong keys or values, each fault a line number and a cause."""

    def __init__(self, path: Path, faults: Sequence[tuple[int, str]]) -> None:
        self.messages = [f"{path}:{line}: {cause}" for line, cause in sorted(faults)]
        super().__init__("\n".join(self.messages))


class YamlFile:
    """A YAML file whose scalars stay text until a model gives them a type, so that `007` and `NO` survive."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Keys, int] = {(): 1}
        text = read_text(path, max_mb=MAX_MB)
        try:
            self._refuse_deep_nesting(text)
            root = YAML(typ="base").compose(text)
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise BadInput(f"{path}:{line}: not valid YAML: {error.problem}") from error
        except YAMLError as error:
            raise BadInput(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from error
        if not isinstance(root, nodes.MappingNode):
            raise BadInput(f"{path}: {'is empty' if root is None else 'holds no YAML keys and values'}")
        self._data = self._plain(root, ())

    def line_of(self, keys: Keys) -> int:
        """The line of the value at `keys`, or of the nearest thing around it."""
        return self._lines[keys] if keys in self._lines else self.line_of(keys[:-1])

    def as_model(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self._data)
        except ValidationError as error:
            faults = [(self.line_of(fault["loc"]), _describe(fault, model)) for fault in error.errors()]
            raise Malformed(self.path, faults) from error

    def _refuse_deep_nesting(self, text: str) -> None:
        depth = 0
        for event in YAML(typ="base").parse(text):
            depth += isinstance(event, events.CollectionStartEvent) - isinstance(event, events.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise BadInput(f"{self.path}:{event.start_mark.line + 1}: nested deeper than {MAX_DEPTH} levels")

    def _plain(self, node: nodes.Node, keys: Keys) -> Any:
        self._lines.setdefault(keys, node.start_mark.line + 1)
        if len(self._lines) > MAX_VALUES or len(keys) > MAX_DEPTH:
            raise BadInput(f"{self.path}:{self._lines[keys]}: aliases make the document too large")
        if isinstance(node, nodes.SequenceNode):
            return [self._plain(item, (*keys, index)) for index, item in enumerate(node.value)]
        if not isinstance(node, nodes.MappingNode):
            return node.value
        mapping = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, nodes.ScalarNode):
                raise Malformed(self.path, [(line, "a key must be text")])
            inner = (*keys, key.value)
            if inner in self._lines:
                cause = f"repeated key {key.value!r}, first on line {self._lines[inner]}"
                raise Malformed(self.path, [(line, cause)])
            self._lines[inner] = line
            if not _is_null(value):
                mapping[key.value] = self._plain(value, inner)
            elif key.value not in _OMISSIBLE:
                raise Malformed(self.path, [(line, f"{key.value!r} has no value")])
        return mapping


# Keys for which "no value" has one plain meaning: the same as leaving the key out.
_OMISSIBLE = {
    *("after", "evidence", "family", "grip", "mass_g", "materials", "number", "operation", "picture"),
    *("precautions", "seconds", "shape", "size_mm", "standards", "tools"),
}


def _is_null(node: nodes.Node) -> bool:
    return isinstance(node, nodes.ScalarNode) and not node.style and node.value in ("", "~", "null")


def _describe(fault: ErrorDetails, model: type[BaseModel]) -> str:
    *around, key = fault["loc"] or ("",)
    if fault["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        keys = {name for part in (schema, *schema.get("$defs", {}).values()) for name in part.get("properties", ())}
        return _at(around, unknown_name("key", str(key), keys - {key}))
    if fault["type"] == "missing" and isinstance(key, str):
        return _at(around, f"the key {key!r} is missing")
    found = f", not {fault['input']!r}" if isinstance(fault["input"], str) and fault["type"] != "value_error" else ""
    cause = "should be a mapping of keys to values" if fault["type"] in ("model_type", "dict_type") else fault["msg"]
    cause = cause.removeprefix("Value error, ").removeprefix("Input ").replace("tuple", "list")
    return _at(fault["loc"], cause + found)


def _at(keys: Sequence[str | int], cause: str) -> str:
    place = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in keys if key != "[key]")
    return f"{place.removeprefix('.')}: {cause}" if place else cause


class _Representer(SafeRepresenter):
    def represent_text(self, text: str) -> nodes.ScalarNode:
        number_in_1_2 = re.fullmatch(r"[-+]?\d[\d_]*|0o[0-7]+", text)  # Such as 08, which 1.1 reads as text.
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="'" if number_in_1_2 else None)


_Representer.add_representer(str, _Representer.represent_text)


def to_yaml(document: BaseModel) -> str:
    """Write `document` without its defaults, quoted so that YAML 1.1 and 1.2 read it alike."""
    writer = YAML(typ="safe", pure=True)
    writer.Representer = _Representer
    writer.version = (1, 1)
    writer.width = 1000
    writer.allow_unicode = True
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.indent(mapping=2, sequence=4, offset=2)
    text = io.StringIO()
    writer.dump(document.model_dump(mode="json", exclude_defaults=True), text)
    return text.getvalue().removeprefix("%YAML 1.1\n---").lstrip()
