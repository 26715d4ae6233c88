"""Take a manual and a bill to a release through the console, as an engineer does."""

import io
from urllib.parse import urlencode

from PIL import Image
from playwright.async_api import expect

from kitter.recipes.model import Recipe
from support.console import press, sees

MANUAL = """\
# Bearing block

## Assembly

1. Place the housing on the fixture.
2. Press the ball bearing into the housing.

   ![](pictures/bearing.png)
3. Insert the input shaft into the ball bearing.
"""
BILL = "Name,Qty\nHousing,1\nBall bearing,1\nInput shaft,1\n"

BEARING_BLOCK = Recipe.model_validate(
    {
        "product": "bearing-block",
        "parts": {
            "housing": {"name": "Housing", "quantity": 1, "supply": "operator"},
            "ball-bearing": {"name": "Ball bearing", "quantity": 1},
            "input-shaft": {"name": "Input shaft", "quantity": 1},
        },
        "steps": [
            {"id": "place-housing", "text": "Place", "parts": {"housing": 1}, "evidence": "fixture"},
            {"id": "press-ball-bearing", "text": "Press", "after": ["place-housing"], "parts": {"ball-bearing": 1}},
            {
                "id": "insert-input-shaft",
                "text": "Insert",
                "after": ["press-ball-bearing"],
                "parts": {"input-shaft": 1},
            },
        ],
    }
)
"""What `release_bearing_block` releases, but for its words. Its parts are the gearbox's, so none has to be taught."""


def picture(colour="red", size=(320, 200)):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "PNG")
    return file.getvalue()


def recipe_path(product, **more):
    return f"/recipes/recipe?{urlencode({'product': product, **more})}"


async def give(tab, place, name, content):
    """Drop a file on the upload whose title holds `place`."""
    file = {"name": name, "mimeType": "application/octet-stream"}
    file["buffer"] = content.encode() if isinstance(content, str) else content
    await tab.locator(".upload", has_text=place).locator("input[type=file]").set_input_files(file)


async def choose(tab, field, option):
    await tab.locator(".q-select", has=tab.get_by_label(field, exact=True)).last.click()
    await tab.get_by_role("option", name=option).click()


async def save(tab):
    await press(tab, "Save")
    await expect(tab.get_by_role("dialog")).to_have_count(0)


async def import_documents(tab, product, files):
    """`files` has a name and a content for each upload."""
    await tab.goto("/recipes")
    await tab.get_by_label("Product", exact=True).fill(product)
    for place, (name, content) in files.items():
        await give(tab, place, name, content)
        await sees(tab, name)
    await press(tab, "Import")
    await expect(tab.get_by_text("Draft, saved by")).to_be_visible(timeout=120_000)


async def release(tab):
    await press(tab, "Release")
    await press(tab, "Yes, release")
    await sees(tab, "is in use")


async def release_bearing_block(tab):
    """The second step has a picture."""
    files = {"Manual, step": ("manual.md", MANUAL), "Bill": ("bill.csv", BILL), "Pictures": ("bearing.png", picture())}
    await import_documents(tab, BEARING_BLOCK.product, files)
    await tab.get_by_role("tab", name="Parts").click()
    await tab.get_by_role("cell", name="Housing", exact=True).click()
    await choose(tab, "Brought by", "The operator")
    await save(tab)
    await tab.get_by_role("tab", name="Graph").click()
    await tab.locator(".box", has_text="Place the housing").click()
    await choose(tab, "Complete when", "Its parts are on the fixture")
    await save(tab)
    await release(tab)
