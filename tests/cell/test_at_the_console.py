"""The console in Chromium, on the whole simulated cell."""

import json

import pytest
from playwright.async_api import expect

from kitter.example import demo_variant
from support.attending import attend, attended_demo, start_unit
from support.commands import kitter_json
from support.console import log_in, press, sees
from support.recipe_pages import release_bearing_block

pytestmark = pytest.mark.whole_cell

STEPS = ("place-housing", "press-input-bearing", "insert-input-shaft", "fit-gear")


def short_variant():
    """The start of the demo's variant, whose recipe does not say which gear it takes."""
    _, with_gap = demo_variant()
    steps = {step.id: step for step in with_gap.steps}
    chain = [steps[name].model_copy(update={"after": STEPS[:index][-1:]}) for index, name in enumerate(STEPS)]
    kinds = ("housing", "ball-bearing", "input-shaft", "helical-gear")
    parts = {kind: with_gap.parts[kind].model_copy(update={"quantity": 1}) for kind in kinds}
    return with_gap.model_copy(update={"steps": tuple(chain), "parts": parts})


async def test_units_are_built_with_an_undo_a_prediction_and_from_a_manual(tmp_path, own_home):
    variant = short_variant()
    (tmp_path / "variant.yaml").write_text(variant.model_dump_json(exclude_defaults=True))
    options = ("--headless", "--recipe", tmp_path / "variant.yaml")
    async with attended_demo(tmp_path, own_home, *options) as (cell, tab, demo):
        await sees(tab, "The robot is held")
        await start_unit(tab, variant.product)
        serial = await tab.locator(".unit-name > :last-child").inner_text()
        await attend(tab, until="Is it Helical gear?")
        await sees(tab, "3 of 4 steps")
        await press(tab, "Undo")
        await sees(tab, "2 of 4 steps")
        await press(tab, "Done")
        await press(tab, "Confirm")
        await attend(tab, until="The part was predicted and confirmed")
        await attend(tab, until=f"{serial} is finished")
        record = kitter_json("graph", "unit", serial)
        assert ([step["step"] for step in record["steps"]], len(record["undone"])) == (list(STEPS), 1)

        await release_bearing_block(tab)
        await tab.goto("/")
        await start_unit(tab, "bearing-block")
        await attend(tab, until="1 of 3 steps")
        await expect(tab.locator(".step-picture")).to_have_js_property("naturalWidth", 320)
        await attend(tab, until="is finished")

        await tab.goto("/live")
        await sees(tab, f"Finished {serial}")
        await expect(tab.locator(".tag.good")).to_have_count(8)
        await expect(tab.locator(".picture img")).not_to_have_js_property("naturalWidth", 0)

        await tab.context.clear_cookies()
        await log_in(cell, tab, "operator")
        await tab.goto("/")
        await sees(tab, "Start a unit")
        await press(tab, "Stop robot")
        await press(tab, "Resume")
        await sees(tab, "only be done at the cell's own screen")
        await sees(tab, "The robot is held")

        demo.terminate()
        score = json.loads(demo.stdout.read())
    assert (score["units_completed"], score["wrong_deliveries"], score["repeated_deliveries"]) == (2, 0, 0)
