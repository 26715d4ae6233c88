import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.manuals.draft import draft_of
from kitter.recipes.check import find_problems
from kitter.recipes.wire import from_message, to_message


def named(step):
    return {**(step.parts or {}), **dict.fromkeys(step.works_on, 0)}


def notes(draft, kind):
    return [note.message for note in draft.notes if note.kind == kind]


def test_a_manual_and_its_bill_give_a_recipe_without_problems(manual, bill):
    recipe = draft_of([manual], [bill], product="pump").recipe
    assert [named(step) for step in recipe.steps] == [
        {"bush-12x14": 2, "body-pump": 1},
        {"bush-12x14": 2, "end-cover": 1},
        {"cover-gasket": 1, "body-pump": 0},
        {"socket-head-screw-m6-x-25": 6, "end-cover": 0},
        {"nameplate": 1, "socket-head-screw-m6-x-16": 2},
    ]
    first, second, gasket, cover, _ = recipe.steps
    assert (first.after, second.after, first.operation) == ((), (first.id,), "press")
    assert (first.tools, cover.tools, recipe.tools) == (("Arbor press",), ("Torque wrench",), ("Rubber mallet",))
    assert (gasket.materials, gasket.precautions) == (("grease",), ("Do not fold the gasket.",))
    assert cover.standards == ("Tighten them to 10 Nm with a torque wrench.",)
    assert [(each.source, each.names) for each in cover.sentences] == [
        ("manual.md:16", ("end-cover", "socket-head-screw-m6-x-25")),
        ("manual.md:16", ("Torque wrench",)),
    ]
    assert find_problems(recipe) == []


def test_without_a_bill_the_manual_names_the_parts(manual):
    recipe = draft_of([manual], product="pump").recipe
    assert {part.name: part.quantity for part in recipe.parts.values()} == {
        "bush": 4,
        "pump body": 1,
        "end cover": 1,
        "gasket": 1,
        "M6x25 screw": 6,
        "nameplate": 1,
        "M6x16 screw": 2,
    }
    assert find_problems(recipe) == []


@pytest.mark.parametrize(
    ("sentence", "rows", "parts"),
    [
        ("Fit the bottom base plate.", "Base plate top,1\nBase plate bottom,1", {"base-plate-bottom": 1}),
        ("Fit the baseplate.", "Base plate,1", {"base-plate": 1}),
        ("Fit the cover gaskit.", "Cover gasket,1\nCover,1", {"cover-gasket": 1}),
        ("Fit bracket A to the frame.", "Bracket A,1\nBracket B,1\nFrame,1", {"bracket-a": 1, "frame": 1}),
        ("Fit the motor.", "Motor mount,1\nStepper motor,1", {"stepper-motor": 1}),
        ("Fit the mount for the motor.", "Motor mount,1\nFan mount,1\nMotor,1", {"motor-mount": 1}),
        ("Insert four M3 x 8 mm bolts.", "M3x8,4\nM3x10,4", {"m3x8": 4}),
        ('Add two #6-32 x 1/2" screws.', '"#6-32x1/2"" screw",2\n"#6-32x1/4"" screw",2', {"6-32x1-2-screw": 2}),
        ("Fit the washer and lock nut.", "Washer,1\nLock nut,1", {"washer": 1, "lock-nut": 1}),
        ("Insert the dowel pins.", "Dowel pin,3", {"dowel-pin": 3}),
        ("Insert an [M3 nut]{qty: 3, cat: mech}.", "M3 nut,9", {"m3-nut": 3}),
        ("Turn the knob with a hex driver.", "Knob,1\nMotor driver,1", {"knob": 1}),
        ("Fit the pressure gauge.", "Pressure gauge,1", {"pressure-gauge": 1}),
        ("Place the shaft in the jig.", "Shaft,1\nDrilling jig,1", {"shaft": 1}),
    ],
)
def test_a_sentence_finds_its_parts(draft, sentence, rows, parts):
    (step,) = draft(f"1. {sentence}", rows).recipe.steps
    assert named(step) == parts


def test_a_part_is_found_by_its_number(write, bill):
    manual = write("short.md", "1. Fit 40-1002.\n2. Add the screws (item 6).\n")
    steps = draft_of([manual], [bill], product="pump").recipe.steps
    assert [step.parts for step in steps] == [{"end-cover": 1}, {"socket-head-screw-m6-x-16": 2}]


def test_another_size_is_another_part(draft):
    result = draft("1. Fit the lid with 4 M4x20 screws.", "Lid,1\nM4x10 screw,4")
    assert result.recipe.steps[0].parts == {"lid": 1, "m4x20-screw": 4}
    assert notes(result, "not_in_bill") == ["the bill lacks 'M4x20 screw'; it is added as a part"]
    assert notes(result, "unplaced_part") == ["no step takes 4 of 'M4x10 screw'"]


def test_what_is_ambiguous_is_listed_and_leaves_a_gap(draft):
    result = draft("1. Fit the bearing.", "Bearing 608,1\nBearing 625,1")
    assert result.recipe.steps[0].parts is None
    assert notes(result, "ambiguous") == ["'bearing' may be 'Bearing 608' or 'Bearing 625'"]


def test_a_loose_match_is_a_doubt_with_its_wording(draft):
    recipe = draft("1. Fit the servo driver to the frame.", "Motor control board,1\nFrame,1").recipe
    (doubt,) = recipe.steps[0].sentences[0].doubts
    assert (doubt.name, doubt.wording, doubt.origin) == ("motor-control-board", "servo driver", "aligned")
    assert 0.3 < doubt.confidence < 0.85
    assert from_message(to_message(recipe)) == recipe


def test_a_section_that_is_done_several_times_takes_more(draft):
    (step,) = draft("## Legs (x4)\n1. Fit a foot with two M4 screws.", "Foot,4\nM4 screw,20").recipe.steps
    assert step.parts == {"foot": 4, "m4-screw": 8}


def test_steps_never_take_more_than_the_bill_has(draft):
    result = draft("1. Insert 4 pins.\n2. Insert 4 pins.", "Pin,6")
    assert [step.parts for step in result.recipe.steps] == [{"pin": 4}, {"pin": 2}]
    assert notes(result, "more_than_listed") == ["the steps call for 8 of 'Pin' and the bill has 6"]


@pytest.mark.parametrize(
    "text",
    [
        "## Step 1\nFit the shaft.\n## Step 2\nIt is tight.\n\nAdd the gear.\n## Troubleshooting\nReplace the gear.",
        "# Drive\nYou will build two.\n## Overview\nA drive.\n### Shaft\nFit the shaft.\n### Gear\nAdd the gear.",
        "| Step | Instruction |\n|--|--|\n| 10 | Fit the shaft. |\n| 20 | Add the gear. |",
        "## Parts\n1. Shaft\n2. Gear\n## Procedure\n1. The shaft is pressed in.\n   - Gently.\n2. Add the gear.",
    ],
)
def test_steps_are_found_however_they_are_marked(draft, text):
    assert [step.parts for step in draft(text, "Shaft,1\nGear,1").recipe.steps] == [{"shaft": 1}, {"gear": 1}]


def test_chapters_follow_each_other(write):
    chapters = [write("one.md", "1. Fit the shaft."), write("two.md", "1. Fit the gear.")]
    first, second = draft_of(chapters, product="drive").recipe.steps
    assert second.after == (first.id,)


def test_a_text_without_steps_or_parts_is_refused(draft):
    with pytest.raises(BadInput, match="holds no steps and no parts"):
        draft("It was a dark and stormy night.")


WORDS = [
    "fit",
    "insert",
    "use",
    "the",
    "a",
    "two",
    "4",
    "4x",
    "x2",
    "0",
    "M3x10",
    "M3",
    "screws",
    "screw",
    "nut",
    "gear",
    "gears",
    "cover",
    "top",
    "of",
    "for",
    "with",
    "to",
    "and",
    "not",
    "(3)",
    "(x2)",
    "(0x)",
    "grease",
    "wrench",
    "Parts:",
    "Warning:",
    "Step",
    "1",
    ".",
    ",",
    "#",
    "|",
    "-",
    "'",
    "'s",
    "/",
    "a/b.stl",
    '1/2"',
    "ß",
    "İ",
    "²",
    "齿轮",
    "repeat",
    "all",
    "3",
]


@given(
    st.lists(st.lists(st.sampled_from([*WORDS, "\n", "\n\n", "\n- "]), max_size=14).map(" ".join), max_size=5),
    st.sampled_from([None, "Gear,2\nM3x10 screw,3\nCover,1\nGrease,1\nWrench,1"]),
    st.sampled_from([".md", ".txt"]),
)
def test_any_text_gives_a_draft_without_errors(tmp_path_factory, sentences, rows, suffix):
    manual, bill = (tmp_path_factory.getbasetemp() / name for name in (f"any{suffix}", "any.csv"))
    manual.write_text("1. Fit the gear.\n" + "".join(f"2. Add {each}\n" for each in sentences), encoding="utf-8")
    bill.write_text(f"Name,Qty\n{rows}\n")
    recipe = draft_of([manual], [bill] if rows else [], product="any").recipe
    assert [problem for problem in find_problems(recipe) if problem.severity == "error"] == []
