"""`kitter task run` and `history`: perform a task in the running cell, and see how tasks have fared."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kitter.errors import BadInput, NotFound, Refused
from kitter_cli.output import JsonOption, print_json, print_result, tell
from kitter_cli.task_options import FragileOption, MassOption, PropertyOption, SizeOption, properties_from

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from kitter.client import Client
    from kitter.v1.moves_pb2 import MoveEnded
    from kitter.v1.transfer_pb2 import Task, TransferResponse, Workpiece

app = typer.Typer()


@app.command()
def run(
    skill: Annotated[str, typer.Argument(help="Such as deliver.")],
    part: Annotated[str, typer.Argument(help="A part's id. What no option says of it comes from the recipes.")],
    source: Annotated[str, typer.Option("--from", help="A bin, slot or recorded place; by default its bin.")] = "",
    target: Annotated[str, typer.Option("--to", help="Where it is to go.")] = "",
    size_mm: SizeOption = None,
    mass_g: MassOption = None,
    fragile: FragileOption = False,
    properties: PropertyOption = None,
    approve: Annotated[str, typer.Option(metavar="ID", help="Approve the transferred task that has this id.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Rehearse and show the task; move nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Perform a skill on a part, by its own template or by transfer."""
    from kitter.client import Client
    from kitter.knowledge.experience import SUCCESSES
    from kitter.v1.transfer_pb2 import SITE_TARGET, STANDING_UNAPPROVED, TransferRequest

    with Client.local() as cell:
        workpiece = _in_recipes(cell, part)
        workpiece.size_m[:] = [length_mm / 1000 for length_mm in size_mm] if size_mm else workpiece.size_m[:]
        if mass_g is not None:
            workpiece.mass_kg = mass_g / 1000
        workpiece.fragile |= fragile
        workpiece.properties.update(properties_from(properties))
        plan = cell.transfer.Transfer(TransferRequest(skill=skill, workpiece=workpiece, source=source, target=target))
        if not (target or dry_run) and any(action.site == SITE_TARGET for action in plan.task.actions):
            raise BadInput(f"{skill!r} takes the part somewhere; name the place with --to")
        if not (dry_run and as_json):
            (print_result if dry_run else tell)(_plan_words(plan.task))
        if plan.task.standing == STANDING_UNAPPROVED and (approve or not dry_run):
            plan.task.CopyFrom(_approved(cell, plan, approve))
        if dry_run:
            return print_json({"task": _document(plan.task)}) if as_json else None
        ended = _execute(cell, plan, part, target)
    result = f"{_word(ended, 'outcome')}{f': {ended.detail}' if ended.detail else ''}"
    print_json({**_document(ended), "task": _document(plan.task)}) if as_json else print_result(result)
    raise typer.Exit(ended.outcome not in SUCCESSES)


@app.command()
def history(
    task: Annotated[str, typer.Argument(help="A task's id, for its executions.")] = "",
    count: Annotated[int, typer.Option(min=1, max=100_000, help="The most executions to show.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """Show how each task has fared in each cell, or one task's newest executions."""
    from kitter.errors import unknown_name
    from kitter.v1.experience_pb2 import ListExperienceRequest, ListInstancesRequest
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        pages = graph.ListExperience(ListExperienceRequest())
        experience = [each for page in pages for each in page.experience]
        asked = ListInstancesRequest(task=task, count=count)
        instances = [each for page in graph.ListInstances(asked) for each in page.instances] if task else []
    if task and not instances and task not in (ids := [each.task.id for each in experience]):
        raise NotFound(unknown_name("task", task, ids))
    if as_json:
        return print_json(
            {"instances": [*map(_document, instances)]} if task else {"tasks": [*map(_document, experience)]}
        )
    for run in instances:
        began = run.started.ToDatetime().isoformat(" ", "seconds")
        print_result(f"{began} UTC  {run.cell}  {run.duration_s:.1f} s  {_word(run, 'outcome')}  {run.detail}".rstrip())
    for each in () if task else experience:
        counts = f"{each.successes} succeeded, {each.failures} failed"
        print_result(
            f"{each.task.id} in {each.cell}: {_word(each.task, 'standing')}, from {each.task.template}; {counts}"
        )
    return None if experience or instances else tell("no task has run")


def _in_recipes(cell: "Client", part: str) -> "Workpiece":
    from kitter.tasks.adaptation import workpiece_of
    from kitter.v1.graph_pb2 import GetRecipeRequest, ListProductsRequest
    from kitter.v1.recipe_pb2 import Part

    products = cell.graph.ListProducts(ListProductsRequest()).products
    recipes = (cell.graph.GetRecipe(GetRecipeRequest(product=product)).recipe for product in products)
    return workpiece_of(next((line for recipe in recipes for line in recipe.parts if line.id == part), Part(id=part)))


def _approved(cell: "Client", plan: "TransferResponse", approved_id: str) -> "Task":
    """A person approves what they have seen, so a script has to name it."""
    import getpass

    from kitter.v1.experience_pb2 import ApproveTaskRequest

    if approved_id and approved_id != plan.task.id:
        raise Refused(f"the task is now {plan.task.id}, not {approved_id}; look at it again before approving it")
    question = "Approve it for this cell, and run it at half speed?"
    if not approved_id and not (sys.stdin.isatty() and typer.confirm(question, err=True)):
        raise Refused(f"a person has to approve its first run; add --approve {plan.task.id}")
    return cell.graph.ApproveTask(ApproveTaskRequest(cell=plan.cell, task=plan.task, person=getpass.getuser())).task


def _execute(cell: "Client", plan: "TransferResponse", part: str, target: str) -> "MoveEnded":
    from kitter.runtime.channels import stream_errors
    from kitter.v1.motion_pb2 import ExecuteRequest, GetRobotRequest

    robot = cell.motion.GetRobot(GetRobotRequest())
    if not robot.epoch:
        raise Refused(f"the robot is held: {robot.hold_reason}")
    request = ExecuteRequest(epoch=robot.epoch, part=part, source=plan.source, target=target, task=plan.task)
    with stream_errors("motion"):
        for progress in cell.motion.Execute(request):
            if progress.HasField("ended"):
                return progress.ended
            tell(progress.activity)
    raise Refused("motion ended before the task did; check where the part is")


def _plan_words(task: "Task") -> str:
    from kitter.tasks.primitives import action_words

    origin = f"from {task.template}, by {', '.join(task.decided_by)}; confidence {task.confidence:.2f}"
    actions = (f"  {number}. {action_words(action)}" for number, action in enumerate(task.actions, 1))
    return "\n".join([f"{task.id} ({_word(task, 'standing')}): {origin}", *actions])


def _word(message: "Message", field: str) -> str:
    return str(_document(message)[field]).partition("_")[2].lower()


def _document(message: "Message") -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
