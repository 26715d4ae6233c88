"""A folder for simulated devices that run alone: what is really on their bench, and the integrator's cell file."""

import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kitter.cell.file import read_cell
from kitter.errors import BadInput
from kitter.files.documents import to_yaml
from kitter.files.text import replacing
from kitter.launch.ports import own_loopback_host
from kitter.recipes.model import Recipe
from kitter.simulation.layout import as_delivered, simulated_cell
from kitter.simulation.scenario import Scenario, write_scenario

CELL_FILE, SCENARIO_FILE = "cell.yaml", "scenario.json"


def lay_out(folder: Path, recipes: Sequence[Recipe], seed: int, clock_rate: float) -> tuple[str, list[str]]:
    """Returns the devices' host, and what the bins hold. A cell file that is there is kept, with its host."""
    cell_file = folder / CELL_FILE
    host = _host_in(cell_file) if cell_file.exists() else own_loopback_host()
    cell = simulated_cell(recipes, host, clock_rate)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: cannot be made a folder: {error.strerror}") from error
    write_scenario(folder / SCENARIO_FILE, Scenario(seed=seed, recipes=tuple(recipes), attended=True))
    if not cell_file.exists():
        with replacing(cell_file) as file:
            file.write(to_yaml(as_delivered(cell)).encode())
    contents = []
    for place in cell.places_of("bin").values():
        where = " ".join(f"{1000 * length_m:.0f}" for length_m in place.centre_m[:2])
        cup = place.cup
        cups = cup and f"{cup.parts} to a cup of {' by '.join(f'{1000 * m:g}' for m in cup.size_m)} mm"
        contents.append(f"{place.part} at {where} mm" + (f", {cups} and {1000 * cup.mass_kg:g} g" if cup else ""))
    return host, contents


def _host_in(cell_file: Path) -> str:
    cell = read_cell(cell_file)
    with suppress(ValueError):
        if cell.simulated and ipaddress.IPv4Address(cell.robot.address).is_loopback:
            return cell.robot.address
    raise BadInput(f"{cell_file} is not the cell file of simulated devices; name another folder")
