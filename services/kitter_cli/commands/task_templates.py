"""`kitter task draft`, `skills`, `import` and `enrich`: make templates, and put them and their objects in the graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, tell
from kitter_cli.task_options import FragileOption, MassOption, PropertyOption, SizeOption, properties_from

if TYPE_CHECKING:
    from kitter.tasks.templates import KnownObject, Template

app = typer.Typer()

FolderArgument = Annotated[Path | None, typer.Argument(help="Of templates; by default KITTER_TEMPLATES.")]


@app.command()
def draft(
    name: Annotated[str, typer.Argument(metavar="PART", help="The object's id.")],
    size_mm: SizeOption,
    mass_g: MassOption,
    out: Annotated[Path, typer.Option(metavar="F.yaml", help="The new template.")],
    text: Annotated[Path | None, typer.Option(help="How-to text: Markdown, text, PDF or docx.")] = None,
    poses: Annotated[str, typer.Option(metavar="A,B,...", help="Recorded places of the running cell, in order.")] = "",
    config: Annotated[Path | None, typer.Option(help="For --poses, the cell file; else KITTER_CELL_FILE.")] = None,
    skill: Annotated[str | None, typer.Option(help="By default that of the templates with like actions.")] = None,
    fragile: FragileOption = False,
    properties: PropertyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draft a template from how-to text, or from poses that the arm was guided through."""
    from pydantic import ValidationError

    from kitter.files.text import replacing
    from kitter.tasks.drafting import draft_of
    from kitter.tasks.templates import KnownObject, template_yaml

    if bool(text) == bool(poses):
        raise BadInput("give either --text or --poses")
    if out.exists():
        raise BadInput(f"{out}: is there already; name a new file")
    stated = {"name": name, "size_mm": size_mm, "mass_g": mass_g, "fragile": fragile}
    try:
        thing = KnownObject.model_validate({**stated, "properties": properties_from(properties)})
    except ValidationError as error:
        raise BadInput(f"the object's {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from error
    actions, seated_mm, notes = _from_text(text, thing) if text else (_from_poses(poses, config, thing), 0.0, [])
    template = draft_of(thing, actions, _templates(None), skill, seated_mm)
    with replacing(out) as file:
        file.write(template_yaml(template).encode())
    for note in notes:
        tell(note)
    summary = f"{out}: a draft of {template.skill}, with {len(actions)} actions"
    print_json({"skill": template.skill, "actions": len(actions), "notes": notes}) if as_json else print_result(summary)


@app.command()
def skills(folder: FolderArgument = None, as_json: JsonOption = False) -> None:
    """Check the templates, and list them by skill."""
    from kitter.tasks.skills import describe_skills, kind_of

    templates = _templates(folder)
    tasks = (template.task(name) for name, template in templates.items())
    found = describe_skills(tasks, (name for name, template in templates.items() if template.tools))
    if as_json:
        return print_json({"skills": [{"name": s.name, "templates": [*s.templates], **kind_of(s)} for s in found]})
    for skill in found:
        print_result(f"{skill.name} ({', '.join(kind_of(skill).values())}): {', '.join(skill.templates)}")
    return None


@app.command("import")
def import_templates(folder: FolderArgument = None, as_json: JsonOption = False) -> None:
    """Describe the templates in the graph, in place of the earlier ones. A running cell does so by itself."""
    from kitter.tasks.facts import TEMPLATES_SOURCE, template_facts
    from kitter.v1.graph_pb2 import AddFactsRequest
    from kitter_cli.fact_output import report_added
    from kitter_cli.recipe_store import open_graph

    request = AddFactsRequest(facts=template_facts(_templates(folder)), replaced_sources=[TEMPLATES_SOURCE])
    with open_graph() as graph:
        report_added(graph.AddFacts(request), "added", as_json=as_json)


@app.command()
def enrich(
    names: Annotated[list[str] | None, typer.Argument(help="Objects; by default those of the templates.")] = None,
    rdf: Annotated[Path | None, typer.Option(help="A file: Turtle, N-Triples or RDF/XML.")] = None,
    sparql: Annotated[str, typer.Option(metavar="URL", help="An endpoint. It is sent the objects' names.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Give objects their hypernyms, materials and ingredients from outside knowledge."""
    from kitter.files.names import check_text
    from kitter.v1.graph_pb2 import AddFactsRequest
    from kitter_cli.fact_output import report_added
    from kitter_cli.recipe_store import open_graph

    with needing_extra("graph"):
        from kitter.knowledge.outside import from_endpoint, from_file
    if bool(rdf) == bool(sparql):
        raise BadInput("give either --rdf or --sparql")
    names = names or sorted({template.object.name for template in _templates(None).values()})
    for name in names:
        check_text("object's name", name)
    facts = from_file(rdf, names) if rdf else from_endpoint(sparql, names)
    if missing := sorted(set(names).difference(fact.triple.head for fact in facts)):
        tell(f"nothing was found for {', '.join(missing)}")
    with open_graph() as graph:
        report_added(graph.AddFacts(AddFactsRequest(facts=facts)), "added", as_json=as_json)


def _templates(folder: Path | None) -> "dict[str, Template]":
    from kitter.settings import read_settings
    from kitter.tasks.templates import read_templates

    return read_templates(folder or read_settings().templates)


def _from_text(path: Path, thing: "KnownObject") -> tuple[list[dict[str, Any]], float, list[str]]:
    with needing_extra("manuals"):
        from kitter.manuals.formats.choice import read_blocks
        from kitter.tasks.howto import read_howto

    drafting, notes = read_howto(read_blocks(path), thing)
    if not drafting.actions:
        raise BadInput("\n".join([*notes, f"{path}: tells of nothing that the robot can do"]))
    return drafting.actions, drafting.seated_mm, notes


def _from_poses(names: str, config: Path | None, thing: "KnownObject") -> list[dict[str, Any]]:
    from kitter.cell.setup.present import read_setup
    from kitter.client import Client
    from kitter.errors import NotFound, unknown_name
    from kitter.home import Home
    from kitter.settings import read_settings
    from kitter.tasks.guided import guided_actions
    from kitter.v1.motion_pb2 import ListPlacesRequest

    if not (cell_file := config or read_settings().cell_file):
        raise BadInput("--poses needs the cell file; give --config, or set KITTER_CELL_FILE")
    with Client.local() as cell:
        recorded = {place.name: place for place in cell.motion.ListPlaces(ListPlacesRequest()).places}
    wanted = [name.strip() for name in names.split(",")]
    if unknown := [name for name in wanted if name not in recorded]:
        raise NotFound(unknown_name("recorded place", unknown[0], recorded))
    setup = read_setup(Home(read_settings().home), cell_file)
    return guided_actions([recorded[name] for name in wanted], setup.cell, thing)
