"""Write a draft to a recipe's file, merging it with what the engineer has made of the last one."""

from dataclasses import dataclass, field
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.documents import MAX_MB, YamlFile, to_yaml
from kitter.files.text import read_text, replacing
from kitter.manuals.blocks import one_line, slug
from kitter.manuals.comments import with_comments
from kitter.manuals.draft import Draft
from kitter.manuals.pairing import with_ids_of_earlier
from kitter.manuals.pictures import with_pictures
from kitter.manuals.revision import merge
from kitter.recipes.check import find_problems, refuse_errors
from kitter.recipes.difference import Change, difference
from kitter.recipes.model import Recipe

_RECORD_HEADER = "# The last import, before any corrections. Keep it beside the recipe, and do not edit it.\n"


@dataclass(frozen=True)
class Imported:
    recipe: Recipe
    changes: list[Change] | None = None
    """What this import changed in the file. None if the file is new."""
    conflicts: list[str] = field(default_factory=list)


def record_of(out: Path) -> Path:
    """The file that tells an engineer's corrections from the documents' changes."""
    return out.with_name(f"{out.name}.imported")


def product_of(out: Path, given: str | None) -> str:
    """The product that is given, or else that of the last import, or else the file's name."""
    if given is not None:
        if not given or given != one_line(given):
            raise BadInput(f"--product: {given!r} is not a name of 1 to 200 characters on one line")
        return given
    if out.exists() and record_of(out).exists():
        return YamlFile(record_of(out)).as_model(Recipe).product
    return slug(out.stem) or "product"


def write_draft(draft: Draft, out: Path, *, overwrite: bool = False) -> Imported:
    revised, files = with_pictures(draft, out)
    record = record_of(out)
    if overwrite or not out.exists() or not out.stat().st_size:
        text = _text_of(revised, out)
        # The record goes first here and last in a merge, so that an interrupted import can simply be repeated.
        _write(files | {record: (_RECORD_HEADER + text).encode(), out: text.encode()})
        return Imported(revised)
    if not record.exists():
        raise BadInput(
            f"{out}: exists, and without {record.name} beside it your corrections cannot be told from the documents' "
            "changes; restore that file, name another with --out, or replace this one with --overwrite"
        )
    imported, edited = YamlFile(record).as_model(Recipe), YamlFile(out).as_model(Recipe)
    refuse_errors([problem for problem in find_problems(edited) if problem.kind == "repeated_step"])
    revised = with_ids_of_earlier(revised, imported, has_own_ids=draft.has_own_ids)
    merged = merge(imported, edited, revised)
    if merged.recipe != edited:
        files[out] = with_comments(_text_of(merged.recipe, out), read_text(out, max_mb=MAX_MB)).encode()
    _write(files | {record: (_RECORD_HEADER + _text_of(revised, out)).encode()})
    return Imported(merged.recipe, difference(edited, merged.recipe), merged.conflicts)


def _text_of(recipe: Recipe, out: Path) -> str:
    text = to_yaml(recipe)
    if len((_RECORD_HEADER + text).encode()) > MAX_MB * 1_000_000:
        raise BadInput(f"{out}: would be larger than a recipe's limit of {MAX_MB} MB; import one assembly at a time")
    return text


def _write(files: dict[Path, bytes]) -> None:
    for path, content in files.items():
        try:
            path.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise BadInput(f"{path.parent}: cannot be made: {error.strerror}") from error
        with replacing(path) as file:
            file.write(content)
