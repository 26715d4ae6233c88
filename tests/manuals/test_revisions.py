import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.manuals.draft import draft_of
from kitter.manuals.importing import record_of, write_draft
from kitter.manuals.revision import merge
from kitter.recipes.check import find_problems
from kitter.recipes.difference import difference
from kitter.recipes.file import read_recipe
from kitter.recipes.model import Recipe


@pytest.fixture
def out(tmp_path):
    return tmp_path / "pump.yaml"


@pytest.fixture
def again(manual, bill, out):
    """Imports once, and returns a function that does it again."""

    def again(**options):
        return write_draft(draft_of([manual], [bill], product="pump"), out, **options)

    again()
    return again


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def steps_of(path):
    return {step.id: step for step in read_recipe(path).steps}


def test_importing_twice_changes_nothing(again, out):
    edit(out, "product: pump", "product:   pump   # Mine.")
    before = out.read_bytes(), record_of(out).read_bytes()
    assert again().changes == []
    assert (out.read_bytes(), record_of(out).read_bytes()) == before


def test_a_revision_shows_its_difference_and_keeps_corrections(again, manual, bill, out):
    edit(out, "Arbor press", "Hydraulic press")
    edit(out, "name: Nameplate\n", "name: Nameplate\n    fragile: true\n")
    edit(manual, "six M6x25", "eight M6x25")
    edit(bill, "M6 x 25,6", "M6 x 25,8")
    edit(manual, "5. Attach", "5. Wipe the pump body.\n6. Attach")
    imported = again()
    messages = [change.message for change in imported.changes]
    assert "part 'socket-head-screw-m6-x-25': quantity was 6, is now 8" in messages
    assert "step 'secure-end-cover': took 6 of 'socket-head-screw-m6-x-25', now takes 8" in messages
    assert "step 'wipe-pump-body' is new: Wipe the pump body." in messages
    assert imported.conflicts == []
    steps = steps_of(out)
    assert steps["press-bush"].tools == ("Hydraulic press",)
    assert steps["attach-nameplate"].after == ("wipe-pump-body",)
    assert read_recipe(out).parts["nameplate"].fragile


def test_where_both_changed_the_engineer_holds_and_is_told(again, manual, out):
    edit(out, "    text: Attach the nameplate with 2 M6x16 screws.", "    text: Put the plate on")
    edit(manual, "Attach the nameplate", "Carefully attach the nameplate")
    (conflict,) = again().conflicts
    assert "'Carefully attach the nameplate with 2 M6x16 screws.' in the documents; yours is kept" in conflict
    assert steps_of(out)["attach-nameplate"].text == "Put the plate on"


def test_renamed_parts_and_steps_follow_every_revision(again, manual, out):
    edit(out, "secure-end-cover", "close")
    edit(out, "socket-head-screw-m6-x-25", "long-screw")
    for old, new, count in [("six", "five", 5), ("five", "four", 4)]:
        edit(manual, old, new)
        again()
        assert steps_of(out)["close"].parts == {"long-screw": count}
        assert len(steps_of(out)) == 5


def test_a_step_that_is_inserted_does_not_take_the_id_of_its_like(again, manual, out):
    edit(out, "Arbor press", "Hydraulic press")
    edit(manual, "1. Press two", "1. Press the bushes lightly to see whether they are round.\n1. Press two")
    again()
    assert [step.tools for step in read_recipe(out).steps[:2]] == [(), ("Hydraulic press",)]


def test_a_dropped_step_goes_unless_it_was_corrected(again, manual, out):
    edit(out, "materials: [grease]", "materials: [Blue grease]")
    edit(manual, "3. Coat the gasket with grease and lay it on the body. Do not fold the gasket.\n", "")
    edit(manual, "5. Attach the nameplate with 2 M6x16 screws.\n", "")
    assert again().conflicts == ["step 'coat-gasket' is gone from the documents, and kept since you changed it"]
    assert list(steps_of(out)) == ["press-bush", "press-bush-2", "coat-gasket", "secure-end-cover"]


def test_comments_stay_with_what_they_are_about(again, manual, out):
    edit(out, "product: pump", "# Line 4\nproduct: pump")
    edit(out, "  - id: coat-gasket", "  # Ask about #2 grease.\n  - id: coat-gasket")
    edit(out, "name: Nameplate", "name: 'Nameplate #1'  # Engraved.")
    edit(manual, "1. Press two", "1. Wipe the pump body.\n1. Press two")
    again()
    text = out.read_text()
    assert text.startswith("# Line 4\nproduct")
    assert "  # Ask about #2 grease.\n  - id: coat-gasket" in text
    assert "    # Engraved.\n    name: 'Nameplate #1'" in text


def test_a_file_that_no_import_wrote_is_replaced_only_on_request(again, out):
    record_of(out).unlink()
    edit(out, "Arbor press", "Hydraulic press")
    with pytest.raises(BadInput, match="--overwrite"):
        again()
    assert "Hydraulic press" in out.read_text()
    again(overwrite=True)
    assert "Hydraulic press" not in out.read_text()


def test_a_broken_file_is_left_as_it_is(again, manual, out):
    edit(out, "tools:", "tols:")
    edit(manual, "six", "five")
    before = out.read_bytes()
    with pytest.raises(BadInput, match="unknown key 'tols'"):
        again()
    assert out.read_bytes() == before


@st.composite
def recipes(draw):
    """Some of five steps in a chain, with some of three parts."""
    parts = draw(st.dictionaries(st.sampled_from("xyz"), st.integers(50, 51)))
    steps, before = [], []
    for name in sorted(draw(st.sets(st.sampled_from("abcde"), min_size=1))):
        taken = draw(st.none() | st.dictionaries(st.sampled_from(list(parts)), st.integers(1, 2))) if parts else {}
        tools = sorted(draw(st.sets(st.sampled_from(["key", "press"]))))
        steps.append(
            {"id": name, "text": name * draw(st.integers(1, 2)), "after": before, "parts": taken, "tools": tools}
        )
        before = [name]
    listed = {name: {"name": name, "quantity": quantity} for name, quantity in parts.items()}
    return Recipe.model_validate({"product": "p", "parts": listed, "steps": steps})


@given(recipes(), recipes())
def test_a_change_on_one_side_only_is_taken_whole(base, other):
    for merged in (merge(base, base, other), merge(base, other, base)):
        assert (merged.recipe, merged.conflicts) == (other, [])
    assert bool(difference(base, other)) == (base != other)


@given(recipes(), recipes(), recipes())
def test_a_merge_leaves_no_loose_ends(base, edited, revised):
    kinds = {problem.kind for problem in find_problems(merge(base, edited, revised).recipe)}
    assert not kinds & {"unknown_step", "unknown_part", "repeated_step", "cycle"}
