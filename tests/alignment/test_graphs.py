import random
import string

import pytest

from kitter.alignment import align, find_duplicates


def pairs(matches):
    return {(match.left, match.right) for match in matches}


def facts(thing, **values):
    return [(thing, relation, f'"{value}"') for relation, value in values.items()]


def suppliers(count, draw):
    def word(letters, length):
        return "".join(draw.choices(letters, k=length))

    towns = [word(string.ascii_lowercase, 7) for _ in range(5)]
    return [
        (word(string.ascii_lowercase, 9), word(string.digits, 8), word(string.ascii_lowercase, 8), draw.choice(towns))
        for _ in range(count)
    ]


def graph(prefix, records, relations=("name", "phone", "street", "town")):
    return [
        fact
        for number, record in enumerate(records)
        for fact in facts(f"{prefix}{number}", **dict(zip(relations, record, strict=True)))
    ]


def misspelt(text, draw):
    cut = draw.randrange(len(text))
    return text[:cut] + text[cut + 1 :]


@pytest.mark.parametrize("seed", range(3))
def test_all_misspelt_copies_are_found_under_other_relation_names(seed):
    draw = random.Random(seed)
    records = suppliers(60, draw)
    originals = [number for number in range(30) for _ in range(draw.randint(1, 4))]
    copies = [[misspelt(value, draw) if draw.random() < 0.6 else value for value in records[n]] for n in originals]
    right = graph("R", copies + records[45:], ("firma", "telefon", "strasse", "ort"))
    expected = {(f"L{original}", f"R{copy}") for copy, original in enumerate(originals)}
    assert pairs(align(graph("L", records[:45]), right)) == expected


def test_the_order_of_facts_and_their_repeats_change_nothing():
    draw = random.Random(0)
    records = suppliers(20, draw)
    left, right = graph("L", records), graph("R", records)
    matches = align(left, right)
    assert len(matches) == 20
    assert align(draw.sample(left, len(left)), right[::-1] * 2) == matches


def test_a_shared_value_counts_only_as_far_as_it_is_rare():
    records = suppliers(40, random.Random(0))
    left = [*graph("L", records), *facts("L98", town=records[0][3]), *facts("L99", phone="555 0199")]
    right = [*graph("R", records), *facts("R98", town=records[0][3]), *facts("R99", phone="555-0199")]
    found = pairs(align(left, right))
    assert ("L99", "R99") in found
    assert ("L98", "R98") not in found


def test_empty_values_are_no_evidence():
    assert align(facts("L1", name="", phone=""), facts("R1", name="", phone="")) == []


def test_things_that_look_all_alike_are_told_apart_by_their_neighbours():
    records = suppliers(20, random.Random(0))
    left = graph("L", records) + [(f"L{number}", "holds", f"L{100 + number}") for number in range(20)]
    right = graph("R", records) + [(f"R{number}", "holds", f"R{500 - number}") for number in range(20)]
    left += [(f"L{100 + number}", "state", '"open"') for number in range(20)]
    right += [(f"R{500 - number}", "state", '"open"') for number in range(20)]
    found = pairs(align(left, right)) - {(f"L{number}", f"R{number}") for number in range(20)}
    assert {(f"L{100 + number}", f"R{500 - number}") for number in range(20)} == found


@pytest.mark.parametrize(
    ("relation", "one", "other"),
    [("thread", "M6", "M8"), ("part_number", "007", "7"), ("length", "20", "25"), ("note", "for M6", "for M8")],
)
def test_no_evidence_outweighs_a_mark_that_differs(relation, one, other):
    def washer(name, mark):
        return [*facts(name, name="spring washer", maker="Acme", **{relation: mark}), (name, "fits", "cover")]

    assert ("L1", "R1") in pairs(align(washer("L1", one), washer("R1", one)))
    assert ("L1", "R1") not in pairs(align(washer("L1", one), washer("R1", other), least=0))


def test_one_graph_has_duplicates_but_not_across_sizes():
    names = ["M6 washer", "M6 wahser", "M8 washer", "cover gasket", "oil seal"]
    assert pairs(find_duplicates([("fit cover", "picks", name) for name in names])) == {("M6 wahser", "M6 washer")}
