"""Keep each execution as an instance, and how far each task is trusted in each cell."""

from datetime import timedelta

from kitter.errors import BadInput
from kitter.knowledge.additions import changes
from kitter.knowledge.store import Batch, Store
from kitter.tasks.facts import approval_facts, instance_facts
from kitter.tasks.identity import task_id
from kitter.v1 import moves_pb2 as moves
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.events_pb2 import Event
from kitter.v1.experience_pb2 import Experience, Instance
from kitter.v1.graph_pb2 import Record

EXPERIENCE, INSTANCE = "experience", "instance"
FAILURES_TO_WITHDRAW = 2
"""So many in a row end an approval. One makes the next run slow."""
MOST_LISTED = 100_000

SUCCESSES = (moves.OUTCOME_DELIVERED, moves.OUTCOME_DONE)
OWN_FAULTS = {
    *(moves.FAULT_GRASP_MISSED, moves.FAULT_PART_DROPPED),
    *(moves.FAULT_FORCE_LIMIT, moves.FAULT_NO_CONTACT, moves.FAULT_STATE_NOT_MET),
}
"""What a task's actions can be blamed for, unlike a stop, a hand or an empty bin."""


def of_cell(store: Store, cell: str) -> list[Experience]:
    """Of every cell, if none is named."""
    cells = [cell] if cell else store.groups(EXPERIENCE)
    records = (record for each in cells for record in store.newest_records(EXPERIENCE, each, MOST_LISTED))
    return sorted(
        (Experience.FromString(record.body) for record in records), key=lambda each: (each.task.id, each.cell)
    )


def instances(store: Store, task: str, count: int) -> list[Instance]:
    records = store.newest_records(INSTANCE, task, min(count or MOST_LISTED, MOST_LISTED))
    return [Instance.FromString(record.body) for record in records]


def approve(store: Store, cell: str, task: pb.Task, person: str) -> pb.Task:
    """Returns the task with its new standing."""
    if not cell or not person.strip():
        raise BadInput("an approval needs the cell, and the name of who gave it")
    if not task.actions or task.id != task_id(task):
        raise BadInput(f"the task {task.id!r} is not as the transfer service gave it")
    store.write(_approval(store, cell, task, person))
    return _experience(store, cell, task).task


def keep_approval(store: Store, cell: str, event: Event) -> None:
    """Store a TaskApproved event together with its position in the cell's log."""
    batch = _approval(store, cell, event.task_approved.task, event.task_approved.operator)
    batch.log_positions[cell] = event.position
    store.write(batch)


def keep_instance(store: Store, cell: str, event: Event) -> None:
    """Likewise a MoveEnded, unless the arm never began."""
    ended = event.move_ended
    key = _key(cell, ended.request_id)
    if not ended.task.actions or ended.outcome == moves.OUTCOME_REFUSED or store.record(INSTANCE, key):
        return
    instance = Instance(
        id=ended.request_id,
        cell=cell,
        task=ended.task,
        duration_s=max(event.time_s - ended.started_at_s, 0),
        outcome=ended.outcome,
        fault=ended.fault,
        detail=ended.detail,
    )
    instance.task.id = task_id(instance.task)
    instance.started.FromDatetime(event.wall_time.ToDatetime() - timedelta(seconds=instance.duration_s))
    experience = _experience(store, cell, instance.task)
    if instance.outcome in SUCCESSES or instance.fault in OWN_FAULTS:
        _count(experience, has_succeeded=instance.outcome in SUCCESSES)
    batch = changes(store, instance_facts(instance))
    body = instance.SerializeToString()
    batch.records.append(Record(kind=INSTANCE, key=key, group=instance.task.id, body=body))
    batch.log_positions[cell] = event.position
    store.write(_with(batch, store, experience))


def _count(experience: Experience, *, has_succeeded: bool) -> None:
    experience.successes += has_succeeded
    experience.failures += not has_succeeded
    experience.recent_failures = 0 if has_succeeded else experience.recent_failures + 1
    if not experience.approved_by:
        return
    experience.task.standing = pb.STANDING_PROVEN if has_succeeded else pb.STANDING_APPROVED
    if experience.recent_failures >= FAILURES_TO_WITHDRAW:
        experience.approved_by, experience.task.standing = "", pb.STANDING_UNAPPROVED


def _approval(store: Store, cell: str, task: pb.Task, person: str) -> Batch:
    experience = _experience(store, cell, task)
    if not experience.approved_by:
        experience.approved_by, experience.recent_failures = person, 0
        experience.task.standing = pb.STANDING_APPROVED
    return _with(changes(store, approval_facts(task, cell)), store, experience)


def _experience(store: Store, cell: str, task: pb.Task) -> Experience:
    record = store.record(EXPERIENCE, _key(cell, task.id))
    return Experience.FromString(record.body) if record else Experience(cell=cell, task=task)


def _with(batch: Batch, store: Store, experience: Experience) -> Batch:
    key = _key(experience.cell, experience.task.id)
    batch.removed_records += filter(None, [store.record(EXPERIENCE, key)])
    batch.records.append(Record(kind=EXPERIENCE, key=key, group=experience.cell, body=experience.SerializeToString()))
    return batch


def _key(cell: str, name: str) -> str:
    return f"{cell}/{name}"
