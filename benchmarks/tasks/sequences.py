"""How often each method of transfer gives exactly the right actions: on drinks, on puzzles, and on FOON."""

import argparse
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from kitter.tasks.cases import KnownCase, read_known
from kitter.tasks.choice.answers import answer_all
from kitter.tasks.choice.methods import METHOD_NAMES, prepare
from kitter.tasks.samples.drinks import drinks, is_decidable
from kitter.tasks.samples.puzzles import KINDS, puzzle

FIRST_TEST_SEED = 1_000
FOLDS = 5

Split = tuple[Sequence[KnownCase], Sequence[KnownCase]]


def folds(cases: Sequence[KnownCase], validation: bool) -> Iterator[Split]:
    """By object. Validation leaves fold 0 out altogether."""
    numbered = [(zlib.crc32(case.object.encode()) % FOLDS, case) for case in cases]
    kept = [(number, case) for number, case in numbered if number or not validation]
    for fold in range(validation, FOLDS):
        yield [case for number, case in kept if number != fold], [case for number, case in kept if number == fold]


def judged(method: str, split: Split) -> list[tuple[bool, bool]]:
    """Whether each answer is right, and whether it is sure."""
    known, new = split
    answers = answer_all(prepare(method, known, new), new)
    return [(answer.actions == case.actions, answer.sure) for answer, case in zip(answers, new, strict=True)]


def share(results: Sequence[Sequence[tuple[bool, bool]]]) -> str:
    flat = [each for result in results for each in result]
    if not flat:
        return "none"
    sure = [is_right for is_right, is_sure in flat if is_sure]
    right = f"{fmean(is_right for is_right, _ in flat):.1%} of {len(flat)}"
    return f"{right} ({fmean(sure):.1%} of {len(sure)} sure)" if sure else right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--foon", type=Path, help="its tasks.jsonl")
    parser.add_argument("--methods", nargs="+", choices=METHOD_NAMES, default=METHOD_NAMES)
    parser.add_argument("--drinks", type=int, default=10, help="draws of the drinks")
    parser.add_argument("--puzzles", type=int, default=3, help="draws of each kind of puzzle, and of the harder drinks")
    parser.add_argument("--validation", action="store_true", help="the seeds and folds that settings were chosen on")
    options = parser.parse_args()
    first = 0 if options.validation else FIRST_TEST_SEED
    seeds = range(first, first + options.puzzles)
    sets: dict[str, list[Split]] = {
        "drinks": [drinks(seed) for seed in range(first, first + options.drinks)],
        "drinks, unseen combinations": [drinks(seed, unseen_combinations=True) for seed in seeds],
        **{f"puzzles, {kind}": [puzzle(seed, kind)[:2] for seed in seeds] for kind in KINDS},
        "foon": list(folds(read_known(options.foon), options.validation)) if options.foon else [],
    }
    for method in options.methods:
        for name, splits in ((name, splits) for name, splits in sets.items() if splits):
            started_s = time.perf_counter()
            results = [judged(method, split) for split in splits]
            print(f"{method}, {name}: {share(results)}; {(time.perf_counter() - started_s) / len(splits):.2f} s each")
            if name == "drinks":
                decidable = [result for result, split in zip(results, splits, strict=True) if is_decidable(split[0])]
                print(f"  where the templates can tell form from packing: {share(decidable)}", flush=True)
            if name == "foon":
                print(f"  by fold: {', '.join(share([result]).split(' (')[0] for result in results)}", flush=True)


if __name__ == "__main__":
    main()
