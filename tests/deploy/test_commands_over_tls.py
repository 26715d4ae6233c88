"""Every command that takes `--cell` reaches the deployed cell. A viewer runs them, so the cell refuses each change."""

import io
import shlex
import sys
from contextlib import suppress

import typer

from kitter.errors import KitterError, Unavailable
from kitter.example import EXAMPLE_FOLDER
from kitter.runtime.channels import Caller
from kitter_cli.main import app
from kitter_cli.profiles import add_cell_options, commands_in

RECIPE, LINKS = EXAMPLE_FOLDER / "gearbox.yaml", EXAMPLE_FOLDER / "models" / "links"
ARGUMENTS = {
    "backup": "cell.tar",
    "camera photo": "photo.jpg",
    "graph backup": "graph.backup",
    "graph import": "facts.tsv",
    "graph restore": "graph.backup",
    "habits erase": "ada",
    "model gate": f"{LINKS}",
    "model revert": "links",
    "model swap": f"{LINKS}",
    "orders add": "orders.csv",
    "parts teach-place": f"fixture {RECIPE} --config cell.yaml",
    "recipe check": "gap.yaml",
    "recipe complete": f"{RECIPE}",
    "recipe derive": "gearbox --bom bom.csv --out derived.yaml",
    "recipe release": f"{RECIPE} --no-model",
    "record": "--out run.mcap --unit none",
    "review accept": "1",
    "review add": f"{RECIPE}",
    "review correct": "1 --tail nut",
    "review sentences": "--out sentences.jsonl",
    "setup decide": "file",
    "setup export": "cell.yaml",
    "task draft": "peg --size-mm 20 20 20 --mass-g 10 --out peg.yaml --poses here --config cell.yaml",
    "task enrich": "nut --rdf things.nt",
    "unit watch": "--after 0 --count 1",
}
"""Any other command gets `1` for each argument that it requires."""
FILES = {
    "facts.tsv": "nut\tis_a\tfastener\n",
    "orders.csv": "order,product,quantity\nW1,gearbox,1\n",
    "gap.yaml": RECIPE.read_text().replace("    parts: {gasket: 1}\n", ""),
    "things.nt": "",
    "bom.csv": "part,quantity\nnut,4\n",
}
NEEDING_A_TRAINING = {"model train", "review extract"}
"""The training Job's test runs the first. The second reaches the graph as `review add` does."""
_MOST_CALLS = 5


class Enough(Exception):
    """Ends a command that would go on until a person stops it."""


def test_every_command_with_the_option_is_answered_by_the_cell(deployed, engineer, own_home, tmp_path, monkeypatch):
    viewer, calls, stamp = deployed.profile("vera", "viewer", tmp_path), [], Caller.stamp

    def counting(caller, details, deadline_s):
        if len(calls) == _MOST_CALLS:
            raise Enough
        calls.append(caller.profile.identity.person)
        return stamp(caller, details, deadline_s)

    cell_file = deployed.node.execute("a-state", "sh", "-c", 'cat "$KITTER_CELL_FILE"', text=True).stdout
    for name, text in (FILES | {"cell.yaml": cell_file}).items():
        (tmp_path / name).write_text(text)
    deployed.admin("graph", "backup", tmp_path / "graph.backup")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Caller, "stamp", counting)
    add_cell_options(group := typer.main.get_group(app))

    unanswered = {}
    for name, command in commands_in(group):
        if name not in NEEDING_A_TRAINING and any("--cell" in each.opts for each in command.params):
            monkeypatch.setenv("KITTER_PROFILE", "")
            monkeypatch.setattr(sys, "stdin", io.StringIO("\n"))
            calls.clear()
            arguments = ARGUMENTS.get(name, "1 " * sum(each.required for each in command.params))
            error = None
            with suppress(Enough, typer.Abort):
                try:
                    group.main([*name.split(), *shlex.split(arguments), "--cell", str(viewer)], standalone_mode=False)
                except KitterError as raised:
                    error = raised
            if set(calls) != {"vera"} or isinstance(error, Unavailable):
                unanswered[name] = error
    assert unanswered == {}
    assert not list(own_home.glob("graph*"))
