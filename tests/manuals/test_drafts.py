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


def test_a_part_is_found_by_its_number(write, bill):
    manual = write("short.md", "1. Fit 40-1002.\n2. Add the screws (item 6).\n3. Lay part 4 on top.\n")
    steps = draft_of([manual], [bill], product="pump").recipe.steps
    assert [step.parts for step in steps] == [{"end-cover": 1}, {"socket-head-screw-m6-x-16": 2}, {"cover-gasket": 1}]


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


def test_no_sentence_states_as_sure_what_another_doubts(draft):
    (step,) = draft("1. Fit the servo driver. Push the driver down.", "Motor control board,1").recipe.steps
    assert [(len(each.names), len(each.doubts)) for each in step.sentences] == [(1, 1), (0, 0)]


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


@pytest.mark.parametrize(
    "text",
    [
        "# Drive\n## Build\n- Fit the shaft.\n\n1. Add the gear.\n   - Do it gently.",
        "## Build\n### One\nThe shaft goes into the hole.\n### Two\nNow you want to add the gear.",
        "# Drive\n**Axle**\n1. Fit the shaft.\n\n*Add the gear*\n1. Slide the gear on.",
        "##Shaft\nIt has a flat, so insert the shaft with care.\n##Gear\nPop the gear on.",
    ],
)
def test_steps_are_found_however_they_are_worded(draft, text):
    assert [step.parts for step in draft(text, "Shaft,1\nGear,1").recipe.steps] == [{"shaft": 1}, {"gear": 1}]


def test_a_listed_threadlocker_is_an_auxiliary_material(draft):
    text = "## What you need\n- Loctite 222 (purple)\n## Assembly\n1. Put threadlocker on the stud."
    recipe = draft(text, "Stud,1").recipe
    assert (list(recipe.parts), recipe.steps[0].materials) == (["stud"], ("Loctite 222 (purple)",))


def test_a_remark_in_a_steps_list_is_not_in_the_name(draft):
    text = "## Step 1\nParts:\n- 1x Horn (from the servo bag)\n- 1x Servo with cable\n\nJoin them.\n## Step 2\nWait."
    assert draft(text, "Horn,1\nServo,1").recipe.steps[0].parts == {"horn": 1, "servo": 1}


def test_a_line_without_a_count_in_a_list_has_what_the_steps_take(write):
    bill = write(
        "list.md", "# Drive\n- Gear (2)\n- Small 12V geared brush motor from any shop\n- Do not buy the cheap ones"
    )
    result = draft_of([write("short.md", "1. Fit two motors.")], [bill], product="drive")
    assert [(part.quantity, part.sources) for part in result.recipe.parts.values()] == [
        (2, ("list.md:2",)),
        (2, ("list.md:3",)),
    ]
    assert "is listed without a count; the draft has 2" in notes(result, "no_count")[0]


def test_chapters_follow_each_other(write):
    chapters = [write("one.md", "1. Fit the shaft."), write("two.md", "1. Fit the gear.")]
    first, second = draft_of(chapters, product="drive").recipe.steps
    assert second.after == (first.id,)


def test_a_text_without_steps_or_parts_is_refused(draft):
    with pytest.raises(BadInput, match="holds no steps and no parts"):
        draft("It was a dark and stormy night.")


WORDS = """fit insert use the a two 4 4x x2 0 M3x10 M3 screws screw nut gear gears cover top of for with to and not (3)
(x2) (0x) grease wrench Parts: Warning: Step 1 . , # | - ' 's / a/b.stl 1/2" ß İ ² 齿轮 repeat all 3 each side per SHCS
left right item shaft motor ( )"""


@given(
    st.lists(st.lists(st.sampled_from([*WORDS.split(), "\n", "\n\n", "\n- "]), max_size=14).map(" ".join), max_size=5),
    st.sampled_from([None, "Gear,2\nM3x10 screw,3\nCover,1\nGrease,1\nWrench,1"]),
    st.sampled_from([".md", ".txt"]),
)
def test_any_text_gives_a_draft_without_errors(tmp_path_factory, sentences, rows, suffix):
    manual, bill = (tmp_path_factory.getbasetemp() / name for name in (f"any{suffix}", "any.csv"))
    manual.write_text("1. Fit the gear.\n" + "".join(f"2. Add {each}\n" for each in sentences), encoding="utf-8")
    bill.write_text(f"Name,Qty\n{rows}\n")
    recipe = draft_of([manual], [bill] if rows else [], product="any").recipe
    assert [problem for problem in find_problems(recipe) if problem.severity == "error"] == []
