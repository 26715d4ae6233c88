import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.alignment import align_names, differ

NEAR_EQUAL = [
    ("M6 washer", "M8 washer"),
    ("M6washer", "M8washer"),
    ("M2.5 nut", "M25 nut"),
    ("M8x1 nut", "M8x1.25 nut"),
    ("M6x20 bolt", "M6 x 25 bolt"),
    ("bolt_M6_20", "bolt_M6_25"),
    ("1/4-20 nut", "1/4-28 nut"),
    ("G1/4 plug", "G1/8 plug"),
    ("spacer 5 mm", "spacer 5 cm"),
    ("spacer 4x6", "spacer 6x4"),
    ("bearing 6204", "bearing 6205"),
    ("bearing 6204-2RS", "bearing 6204-ZZ"),
    ("washer 007", "washer 7"),
    ("ABC-123", "ABD-123"),
    ("AB-123-BLK cover", "AB-123-BLU cover"),
    ("shaft A", "shaft B"),
    ("left bracket", "bracket RH"),
]
SAME = [
    ("M6 washer", "Washers, M6"),
    ("M6 washer", "M6 wahser"),
    ("M6 washer", "M6 wa5her"),
    ("M6x20 bolt", "bolt m6 \u00d7 2 cm"),
    ("shim 0,5 mm", "shim 0.50mm"),
    ("Gehäuse", "gehause"),
]


def pairs(left, right, **options):
    return {(match.left, match.right) for match in align_names(left, right, **options)}


@pytest.mark.parametrize(("one", "other"), NEAR_EQUAL)
def test_names_whose_marks_differ_never_match(one, other):
    assert differ(one, other)
    assert pairs([one], [other], least=0) == set()
    assert pairs([one, other], [other, one]) == {(one, one), (other, other)}


@pytest.mark.parametrize(("one", "other"), SAME)
def test_spellings_of_one_name_match(one, other):
    assert not differ(one, other)
    assert pairs([one, "housing"], ["oil seal", other]) == {(one, other)}


def test_another_part_is_no_misspelling():
    assert pairs(["valve seal", "bolt"], ["valve seats", "belt"]) == set()


def test_every_misspelt_copy_is_found_from_either_side():
    names, copies = ["cover gasket", "oil seal"], ["cover gaskte", "covr gasket", "Cover Gasket", "cvoer gsket"]
    assert pairs(names, copies) == {("cover gasket", copy) for copy in copies}
    assert pairs(copies, names) == {(copy, "cover gasket") for copy in copies}


def test_a_name_without_a_size_does_not_join_two_sizes():
    assert len(pairs(["washer"], ["M6 washer", "M8 washer"], least=0)) == 1


@settings(max_examples=60)
@given(st.text('mMx/.,-" 0159aé', max_size=14) | st.text(max_size=14), st.text("mx. 0159a", max_size=14))
def test_any_two_names_are_judged_alike_in_both_orders_and_never_against_their_marks(one, other):
    assert differ(one, other) == differ(other, one)
    assert not differ(one, one)
    assert not (differ(one, other) and pairs([one], [other], least=0))
