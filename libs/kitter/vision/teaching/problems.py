"""What a person should know about the parts that they taught."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from kitter.vision.detection.card import Look
from kitter.vision.teaching.collage import Instance

LEAST_WIDTH_PX = 8
LEAST_EXAMPLES = 3
_MOST_CONFUSED = 0.25


def problems_of(
    looks: Sequence[Look], instances: Mapping[Look, Sequence[Instance]], confusion: NDArray[np.float64]
) -> Iterator[str]:
    for look in looks:
        width_px = np.percentile([instance.label.box.width_px for instance in instances[look]], 25)
        if width_px < LEAST_WIDTH_PX:
            yield (
                f"{look.name!r} is too few pixels across: {width_px:.0f} or fewer in a quarter of its examples, where "
                f"{LEAST_WIDTH_PX} are needed. Bring the camera nearer, or raise its resolution"
            )
        if len(instances[look]) < LEAST_EXAMPLES:
            times = "once" if len(instances[look]) == 1 else "twice"
            yield f"{look.name!r} is labelled only {times}. Add photos of it; ten are enough"
    for first, second in combinations(range(len(looks)), 2):
        if (share := (confusion[first, second] + confusion[second, first]) / 2) > _MOST_CONFUSED:
            yield (
                f"cannot tell {looks[first].name!r} from {looks[second].name!r}: on photos that were kept back, one "
                f"was taken for the other {share:.0%} of the time. Show them larger, or bring them in cups that differ"
            )
