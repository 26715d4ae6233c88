import io

import docx
import pytest
from fpdf import FPDF
from PIL import Image

from kitter.errors import BadInput
from kitter.manuals.draft import draft_of
from kitter.manuals.importing import write_draft

PARTS = [("Part", "Qty"), ("Drive shaft", "1"), ("Spur gear", "2"), ("M3x8 screw", "4")]
STEPS = [
    "Slide both spur gears onto the drive shaft, with their chamfered sides towards each other, until they are seated.",
    "Secure each of them with the M3x8 screws, using a hex key.",
]
TAKEN = [{"spur-gear": 2, "drive-shaft": 1}, {"m3x8-screw": 4}]


def picture(colour):
    Image.new("RGB", (80, 60), colour).save(png := io.BytesIO(), "PNG")
    return png


def write_text(path):
    rows = "".join(f"{name:<16}{count}\n" for name, count in PARTS)
    wrapped = STEPS[0].replace("sides ", "sides\n   ")
    path.write_text(f"PARTS\n{rows}\nASSEMBLY\n1. {wrapped}\n2. {STEPS[1]}\n")


def write_word(path):
    document = docx.Document()
    document.add_heading("Parts", 1)
    table = document.add_table(0, 2)
    for row in PARTS:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.add_heading("Assembly", 1)
    for text, colour in zip(STEPS, ("red", "blue"), strict=True):
        document.add_paragraph(text, style="List Number")
        document.add_picture(picture(colour))
    document.save(path)


def write_pdf(path):
    pdf = FPDF()
    pdf.set_font("Helvetica", size=11)
    pdf.add_page()
    with pdf.table(PARTS):
        pass
    for number, (text, colour) in enumerate(zip(STEPS, ("red", "blue"), strict=True), 1):
        pdf.add_page()
        pdf.text(10, 290, f"Use the newest revision only. Page {number}")
        pdf.multi_cell(150, 5, f"Step {number}: {text}", align="L", new_x="LMARGIN")
        pdf.image(picture(colour), w=40)
    pdf.output(path)


@pytest.mark.parametrize(("name", "save"), [("a.txt", write_text), ("a.docx", write_word), ("a.pdf", write_pdf)])
def test_each_format_gives_the_same_steps(tmp_path, name, save):
    save(tmp_path / name)
    steps = draft_of([tmp_path / name], product="drive").recipe.steps
    assert [step.parts for step in steps] == TAKEN
    assert [step.text.split(": ")[-1] for step in steps] == STEPS
    assert steps[1].tools == ("hex key",)


@pytest.mark.parametrize(("name", "save"), [("a.docx", write_word), ("a.pdf", write_pdf)])
def test_each_step_gets_its_own_picture(tmp_path, name, save):
    save(tmp_path / name)
    steps = write_draft(draft_of([tmp_path / name], product="drive"), tmp_path / "drive.yaml").recipe.steps
    colours = [Image.open(tmp_path / step.picture).convert("RGB").getpixel((20, 20)) for step in steps]
    assert [colour.index(max(colour)) for colour in colours] == [0, 2]


def test_a_linked_picture_is_a_path_from_the_recipe(tmp_path, manual):
    (tmp_path / "recipes").mkdir()
    first, second, *_ = write_draft(draft_of([manual], product="pump"), tmp_path / "recipes/pump.yaml").recipe.steps
    assert (first.picture, second.picture) == ("../pictures/first bushes.jpg", None)


def test_a_slide_is_one_step_with_its_box_of_parts(tmp_path):
    pdf = FPDF(orientation="landscape")
    pdf.set_font("Helvetica", size=12)
    for box, text in [
        ("2 x Spur gear", "Slide the gears onto the end."),
        ("4 x M3 8 mm", "Secure them with the screws."),
    ]:
        pdf.add_page()
        pdf.text(15, 50, box)
        pdf.text(150, 150, text)
    pdf.output(tmp_path / "deck.pdf")
    recipe = draft_of([tmp_path / "deck.pdf"], product="drive").recipe
    assert [step.parts for step in recipe.steps] == [{"spur-gear": 2}, {"m3-8-mm": 4}]


def test_a_scanned_pdf_is_refused_as_such(tmp_path):
    pdf = FPDF()
    pdf.add_page()
    pdf.image(picture("white"), w=190)
    pdf.output(tmp_path / "scan.pdf")
    with pytest.raises(BadInput, match="is a scanned PDF"):
        draft_of([tmp_path / "scan.pdf"], product="drive")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.7 cut off", "cannot be read as a PDF"),
        ("a.docx", b"plain words", "cannot be read as a Word document"),
        ("a.xlsx", b"PK\x03\x04", "cannot be read as an Excel workbook"),
        ("a.doc", b"old", "not a kind of file that can be imported"),
        ("a.md", b"", "is empty"),
        ("a.txt", b"caf\xe9", "not UTF-8"),
        ("a.md", b"x" * 6_000_000, "larger than the limit"),
        ("a.csv", b"step,after\n" + b"".join(b"%d,\n" % n for n in range(2001)), "limit of 2000 steps"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        draft_of([tmp_path / name], product="drive")
