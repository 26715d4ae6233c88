"""Give each step of a draft its picture, as a path from the recipe's file."""

import hashlib
import os
from pathlib import Path
from urllib.parse import unquote

from kitter.manuals.blocks import Picture, slug
from kitter.manuals.draft import Draft
from kitter.recipes.model import MAX_TEXT, Recipe


def with_pictures(draft: Draft, out: Path) -> tuple[Recipe, dict[Path, bytes]]:
    """Also the files to write. They are named by their content, so a changed picture shows as a difference."""
    files: dict[Path, bytes] = {}
    links = {step: _link(picture, out, files) for step, picture in draft.pictures.items()}
    links = {step: link for step, link in links.items() if len(link) <= MAX_TEXT}
    steps = tuple(step.model_copy(update={"picture": links.get(step.id)}) for step in draft.recipe.steps)
    return draft.recipe.model_copy(update={"steps": steps}), files


def _link(picture: Picture, out: Path, files: dict[Path, bytes]) -> str:
    if not isinstance(picture.content, str):
        suffix, content = picture.content()
        link = f"{out.stem}.pictures/{hashlib.sha256(content).hexdigest()[:12]}.{slug(suffix)}"
        files[out.parent / link] = content
        return link
    if "://" in picture.content:
        return picture.content
    return os.path.relpath(picture.place.path.parent / unquote(picture.content).lstrip("/"), out.parent)
