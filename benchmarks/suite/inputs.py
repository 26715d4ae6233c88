"""Made-up inputs of any size, the same in every run."""

import json
import random
import shutil
from itertools import product
from pathlib import Path

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from benchmarks.long_log import repeated
from benchmarks.state import CUPS
from kitter.example import EXAMPLE_FOLDER, gearbox
from kitter.knowledge.facts import PROPOSED
from kitter.knowledge.graph import Graph
from kitter.knowledge.opening import open_store
from kitter.knowledge.tables import read_table
from kitter.progress import RULES
from kitter.recipes.facts import recipe_facts
from kitter.recipes.file import read_recipe
from kitter.recordings.file import RecordingWriter
from kitter.settings import Settings
from kitter.tasks.samples.drinks import drinks
from support.commands import kitter
from support.finished_units import store_units
from support.graphs import add, release
from support.paper_bench import PaperBench

ROOT = Path(__file__).parents[2]
MODELS = EXAMPLE_FOLDER / "models"
_LOOKS = ("front", "rear", "left", "right", "upper", "lower", "inner", "outer")
_THINGS = ("bracket", "cover", "bearing", "spacer", "washer", "gear", "shaft", "spring", "plate", "seal")
_PARTS = [f"{look} {thing} {size} mm" for size, look, thing in product(range(4, 40), _LOOKS, _THINGS)]


def _write(path: Path, lines) -> None:
    path.write_text("".join(f"{line}\n" for line in lines))


def _store(folder: Path):
    return open_store(Settings(home=folder / "home", neo4j_url=None))


def nothing(folder: Path, count: int) -> None:
    pass


def documents(folder: Path, steps: int) -> None:
    _write(folder / "manual.md", ["# Assembly", *(f"{n}. Fit the {part}." for n, part in enumerate(_PARTS[:steps], 1))])
    _write(folder / "bill.csv", ["Name,Qty", *(f"{part},1" for part in _PARTS[:steps])])


def recipe(folder: Path, steps: int) -> None:
    chance = random.Random(0)
    parts = {f"p{n}": {"name": name, "quantity": 1} for n, name in enumerate(_PARTS[:steps])}
    listed = [
        {"id": f"s{n}", "text": f"Fit the {_PARTS[n]}", "parts": {f"p{n}": 1}}
        | ({"after": [f"s{chance.randrange(max(n - 4, 0), n)}"]} if n else {})
        for n in range(steps)
    ]
    (folder / "recipe.yaml").write_text(json.dumps({"product": "thing", "parts": parts, "steps": listed}))


def released_recipe(folder: Path, steps: int) -> None:
    recipe(folder, steps)
    with _store(folder) as store:
        release(Graph(store), read_recipe(folder / "recipe.yaml"))


def facts(folder: Path, count: int) -> None:
    """A few entities, `e0` above all, have many of the links."""
    chance, links = random.Random(0), set()
    while len(links) < count:
        links.add(
            f"e{chance.randrange(count // 10)}\tr{chance.randrange(20)}\te{int(count // 10 * chance.random() ** 3)}"
        )
    _write(folder / "facts.tsv", sorted(links))


def stored_facts(folder: Path, count: int, *, waiting: bool = False) -> None:
    facts(folder, count)
    stated = list(read_table(folder / "facts.tsv", "file:facts.tsv", print))
    for fact in stated if waiting else ():
        fact.status = PROPOSED
    with _store(folder) as store:
        add(Graph(store), *stated)


def link_data(folder: Path, count: int) -> None:
    facts(folder, count)
    lines = (folder / "facts.tsv").read_text().splitlines()
    random.Random(0).shuffle(lines)
    held = count // 20
    for split, own in {"test": lines[:held], "valid": lines[held : 2 * held], "train": lines[2 * held :]}.items():
        _write(folder / f"{split}.tsv", own)


def link_model(folder: Path, count: int) -> None:
    link_data(folder, count)
    kitter("model", "train", folder, "--out", folder / "model", "--method", "distmult", "--steps", 20)


def queries(folder: Path, count: int) -> None:
    asked = [f"{head}\t{relation}\t?" for head, relation, _ in recipe_facts(gearbox())]
    _write(folder / "queries.tsv", random.Random(0).choices(asked, k=count))


def two_graphs(folder: Path, things: int) -> None:
    for side in ("left", "right"):
        chance = random.Random(0)
        names = [f"{chance.choice(_PARTS)} {chance.getrandbits(24):06x}" for _ in range(things)]
        named = (
            f'{side}{n}\t{side}_name\t"{name.upper() if side == "right" else name}"' for n, name in enumerate(names)
        )
        linked = (f"{side}{n}\t{side}_in\t{side}{chance.randrange(things)}" for n in range(things))
        _write(folder / f"{side}.tsv", [*named, *linked])


def orders(folder: Path, count: int) -> None:
    _write(folder / "orders.csv", ["order,product,quantity", *(f"WO-{n},gearbox,50" for n in range(count))])


def units(folder: Path, count: int) -> None:
    with _store(folder) as store:
        Graph(store)
        store_units(store, count)


def builds(folder: Path, count: int) -> None:
    """Gearboxes in orders that the recipe allows, with a mistake now and then; and the same builds cut short."""
    chance, header = random.Random(0), "build,product,operator,start,end,action,step,parts,outcome"
    steps, whole, unfinished = gearbox().steps, [header], [header]
    for build in range(count):
        left = {step.id: step for step in steps}
        for number in range(len(steps)):
            allowed = [step for step in left.values() if left.keys().isdisjoint(step.after)]
            step = left.pop(chance.choice(list(left.values()) if chance.random() < 0.03 else allowed[:2]).id)
            times = f"{20 * number},{20 * number + 15}"
            row = f"b{build},gearbox,o{build % 5},{times},install,{step.id},{';'.join(step.parts)},"
            whole.append(row + ("correct" if step in allowed else "mistake"))
            unfinished += [row] * (number < 6)
    _write(folder / "builds.csv", whole)
    _write(folder / "open.csv", unfinished)


def habits_model(folder: Path, count: int) -> None:
    builds(folder, 30)
    kitter("habits", "train", folder / "builds.csv", "--out", folder / "model")
    builds(folder, count)


def pictures(folder: Path, count: int) -> None:
    for number in range(count):
        shutil.copy(ROOT / "docs" / "cell.png", folder / f"{number}.png")


def pose_pairs(folder: Path, count: int) -> None:
    chance = np.random.default_rng(0)

    def poses(many: int, spread_m: float, spread_rad: float) -> RigidTransform:
        turns = Rotation.from_rotvec(chance.normal(size=(many, 3)) * spread_rad)
        return RigidTransform.from_components(chance.normal(size=(many, 3)) * spread_m, turns)

    gripper = poses(count, 0.1, 0.4)
    target = (gripper * poses(1, 0.1, 1)[0]).inv() * poses(1, 0.5, 1)[0] * poses(count, 0.0005, 0.005)
    columns = [f"{thing}_{axis}" for thing in ("gripper", "target") for axis in ("x", "y", "z", "qx", "qy", "qz", "qw")]
    values = np.hstack([part for each in (gripper, target) for part in (each.translation, each.rotation.as_quat())])
    np.savetxt(folder / "pairs.csv", values, "%.9f", ",", header=",".join(columns), comments="")


def tasks(folder: Path, count: int) -> None:
    known, new = drinks(0)
    _write(folder / "known.jsonl", (case.model_dump_json() for case in known))
    asked = (new[n % len(new)].model_dump(mode="json", exclude={"actions"}) | {"task": f"t{n}"} for n in range(count))
    _write(folder / "new.jsonl", map(json.dumps, asked))


def motion_problems(folder: Path, count: int) -> None:
    """Each has a post between its start and its goal."""
    chance = random.Random(0)
    post = {"shape": "box", "size": [0.1, 0.1, 0.6], "position": [0.55, 0.1, 0.3], "quaternion_xyzw": [0, 0, 0, 1]}

    def joints(pan_rad: float) -> list[float]:
        return [each + chance.uniform(-0.1, 0.1) for each in (pan_rad, -1.2, 1.5, -1.9, -1.57, 0)]

    problems = ({"start": joints(-1.2), "goal": joints(1.2), "obstacles": [post]} for _ in range(count))
    _write(folder / "problems.jsonl", map(json.dumps, problems))


def recording(folder: Path, events: int) -> None:
    """A gearbox that is built on paper, over and over."""
    bench = PaperBench().start(gearbox(), cups=CUPS, rules=RULES)
    for step in gearbox().steps:
        for part in bench.state.unit.robot_parts[step.id]:
            if part not in bench.tray.values():
                bench.say(bring=step.id)
            bench.take(part)
        bench.install(**step.parts)
    with (folder / "run.mcap").open("wb") as file:
        writer = RecordingWriter(file)
        for event in repeated(bench.log, events):
            writer.add_event(event)
        writer.finish()
