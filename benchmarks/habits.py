"""Score `habits train`, `habits predict` and `recipe learn` on recorded builds, through the command."""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import typer

from kitter.recipes.file import read_recipe

KITTER = str(Path(sys.executable).with_name("kitter"))
FOLDS = 4


def main(data: Path) -> None:
    """DATA holds builds.csv, and kits.csv to score habits or precedence.csv to score drafts."""
    with tempfile.TemporaryDirectory() as folder:
        score = _score_habits if (data / "kits.csv").exists() else _score_drafts
        print(json.dumps({name: round(figure, 3) for name, figure in score(data, Path(folder)).items()}, indent=2))


def _score_habits(data: Path, folder: Path) -> dict[str, float]:
    """Folds by operator. Every beginning of a held-out build is asked about as a build of its own, with no outcomes."""
    rows = _read(data / "builds.csv")
    operators, builds = sorted({row["operator"] for row in rows}), defaultdict(list)
    for row in rows:
        builds[row["build"]].append(row)
    ranks, verdicts, seconds = [], [], defaultdict(list)
    for held_out in (operators[fold::FOLDS] for fold in range(FOLDS)):
        asked = [(own, end) for own in builds.values() if own[0]["operator"] in held_out for end in range(len(own))]
        _write(folder / "train.csv", [row for row in rows if row["operator"] not in held_out])
        beginnings = [row | {"build": n, "outcome": ""} for n, (own, end) in enumerate(asked) for row in own[: end + 1]]
        _write(folder / "open.csv", beginnings)
        kits = ("--kits", data / "kits.csv")
        _kitter(seconds["train_s"], "habits", "train", folder / "train.csv", "--out", folder / "model", *kits)
        lines = _kitter(seconds["predict_s"], "habits", "predict", folder / "model", folder / "open.csv", *kits)
        for (own, end), answer in zip(asked, map(json.loads, lines), strict=True):
            verdicts.append((own[end]["action"], own[end]["outcome"] == "mistake", answer["last_is_mistake"] >= 0.5))
            if new := _parts(own[: end + 2]) - _parts(own[: end + 1]):
                ranks.append([each["part"] in new for each in answer["next_parts"]].index(True))
    return {
        "rows_with_a_new_part": len(ranks),
        "first_guess": mean(rank < 1 for rank in ranks),
        "first_three": mean(rank < 3 for rank in ranks),
        "mistake_f1": _f1([(wrong, flagged) for _, wrong, flagged in verdicts]),
        "install_mistake_f1": _f1([(wrong, flagged) for action, wrong, flagged in verdicts if action != "remove"]),
        "builds_asked_a_fold": len(verdicts) / FOLDS,
        **{name: mean(times_s) for name, times_s in seconds.items()},
    }


def _score_drafts(data: Path, folder: Path) -> dict[str, float]:
    truth, scores, seconds = defaultdict(set), {}, []
    for row in _read(data / "precedence.csv"):
        truth[row["product"]].add((row["before"], row["after"]))
    for product, arcs in sorted(truth.items()):
        out = folder / f"{product}.yaml"
        _kitter(seconds, "recipe", "learn", data / "builds.csv", "--product", product, "--out", out)
        steps = {step.id: step for step in read_recipe(out).steps}
        drafted = {(steps[earlier].text, step.text) for step in steps.values() for earlier in step.after}
        scores[product] = _f1([(arc in arcs, arc in drafted) for arc in arcs | drafted])
    return scores | {"mean_f1": mean(scores.values()), "learn_s": mean(seconds)}


def _kitter(seconds: list[float], *arguments: object) -> list[str]:
    began_s = time.monotonic()
    result = subprocess.run([KITTER, *map(str, arguments), "--json"], capture_output=True, text=True)
    seconds.append(time.monotonic() - began_s)
    if result.returncode:
        sys.exit(result.stderr)
    return result.stdout.splitlines()


def _parts(rows: list[dict[str, str]]) -> set[str]:
    return {part for row in rows for part in row["parts"].split(";")}


def _f1(pairs: list[tuple[bool, bool]]) -> float:
    return 2 * sum(true and said for true, said in pairs) / sum(true + said for true, said in pairs)


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def _write(path: Path, rows: list[dict]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    typer.run(main)
