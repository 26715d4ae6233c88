"""Edit a part, and what else a recipe has on the bench."""

from nicegui import ui

from kitter.errors import BadInput
from kitter.manuals.blocks import slug
from kitter.v1 import recipe_pb2 as pb
from kitter.v1.drafts_pb2 import EditDraftRequest, HeadingEdit, PartEdit
from kitter_console.engineer.drawing.fields import count_field, lines_field, number_field, text_field
from kitter_console.engineer.recipes.editor import Editor, side_by_side

SUPPLIES = {pb.SUPPLY_ROBOT: "The robot", pb.SUPPLY_OPERATOR: "The operator"}
_SIDES = ("Length [mm]", "Width, as gripped [mm]", "Height [mm]")
_WORDS = {"number": "Part number", "amount": "Amount, such as 0.4 m", "shape": "Shape", "grip": "Grip"}


def edit_part(editor: Editor, part_id: str | None) -> None:
    """With no id, a new part."""
    before = next((each for each in editor.recipe.parts if each.id == part_id), None)
    part = before or pb.Part(quantity=1, supply=pb.SUPPLY_ROBOT)

    def edit() -> EditDraftRequest:
        size_mm = [side for read in sides if (side := read()) is not None]
        if len(size_mm) not in (0, len(_SIDES)):
            raise BadInput("give the length, the width and the height, or none of them")
        edited = pb.Part(id=given_id() or slug(name()), name=name(), quantity=quantity(), supply=supply.value)
        edited.MergeFrom(pb.Part(size_mm=size_mm, mass_g=mass_g(), fragile=fragile.value, variants=variants()))
        edited.sources.extend(part.sources)
        for field, read_word in words.items():
            setattr(edited, field, read_word())
        return EditDraftRequest(part=PartEdit(before=before, after=edited))

    removal = EditDraftRequest(part=PartEdit(before=before)) if before else None
    with editor.form("Part" if before else "New part", edit, removal, "It is taken out of every step too."):
        with side_by_side("2fr 2fr 1fr 1.5fr"):
            name, given_id = text_field("Name", part.name), text_field("Id", part.id)
            quantity = count_field("Quantity", part.quantity)
            supply = ui.select(SUPPLIES, label="Brought by", value=part.supply)
        with side_by_side("1fr 1fr 1fr 1fr"):
            sides = [number_field(side, mm) for side, mm in zip(_SIDES, part.size_mm or [None] * 3, strict=True)]
            mass_g = number_field("Mass [g]", part.mass_g if part.HasField("mass_g") else None)
            words = {field: text_field(label, getattr(part, field)) for field, label in _WORDS.items()}
        variants = lines_field("Only in the variants", part.variants)
        fragile = ui.checkbox("Fragile", value=part.fragile).props("dense")
        if part.sources:
            ui.label(f"From {', '.join(part.sources)}").classes("quiet small")


def edit_heading(editor: Editor) -> None:
    recipe = editor.recipe

    def edit() -> EditDraftRequest:
        before = pb.Recipe(family=recipe.family, tools=recipe.tools, materials=recipe.materials)
        after = pb.Recipe(family=family(), tools=tools(), materials=materials())
        return EditDraftRequest(heading=HeadingEdit(before=before, after=after))

    with editor.form("Family and bench", edit):
        family = text_field("Product family", recipe.family)
        tools = lines_field("Tools that no step names", recipe.tools)
        materials = lines_field("Materials that no step names", recipe.materials)
