"""Write the cell file and the scenario of a deployed simulated cell: `python -m kitter_simulator.setup HOST FOLDER`."""

from pathlib import Path

import typer

from kitter.example import gearbox
from kitter.files.documents import to_yaml
from kitter.files.text import replacing
from kitter.settings import read_settings
from kitter.simulation.layout import simulated_cell
from kitter.simulation.scenario import Scenario, write_scenario


def main(host: str, folder: Path) -> None:
    """The simulated devices are at `host`, and the operator builds gearboxes without end."""
    scenario = Scenario(recipes=(gearbox(),))
    write_scenario(folder / "scenario.json", scenario)
    with replacing(folder / "cell.yaml") as file:
        file.write(to_yaml(simulated_cell(scenario.recipes, host, read_settings().clock_rate)).encode())


if __name__ == "__main__":
    typer.run(main)
