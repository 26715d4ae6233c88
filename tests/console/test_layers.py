from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from kitter_console.engineer.recipes.layers import LANE_PX, places, rows_of

STEPS = list("abcdefgh")
WIDTH_PX = 200


@given(st.fixed_dictionaries({step: st.lists(st.sampled_from([*STEPS, "unknown"]), max_size=3) for step in STEPS}))
def test_no_box_covers_another_or_an_arrow_whatever_a_draft_holds(after):
    rows = rows_of(after)
    middles = places(after, rows, WIDTH_PX)
    half = {spot: (WIDTH_PX if rows[spot.step] == spot.row else LANE_PX) / 2 for spot in middles}
    assert all(middles[spot] >= half[spot] for spot in middles)
    for one, other in combinations(middles, 2):
        assert one.row != other.row or abs(middles[one] - middles[other]) >= half[one] + half[other] - 1e-6

    acyclic = {step: [each for each in earlier if each < step] for step, earlier in after.items()}
    rows = rows_of(acyclic)
    assert all(rows[each] < rows[step] for step, earlier in acyclic.items() for each in earlier)
