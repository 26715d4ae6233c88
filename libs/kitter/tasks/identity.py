"""A task's id, which changes with anything that changes what the arm does."""

import hashlib

from kitter.v1.transfer_pb2 import Task


def task_id(task: Task) -> str:
    done = Task(
        skill=task.skill,
        workpiece=task.workpiece,
        actions=task.actions,
        initial=task.initial,
        final=task.final,
        seated_height_m=task.seated_height_m,
    )
    digest = hashlib.sha256(done.SerializeToString(deterministic=True)).hexdigest()
    return f"{task.skill}-{task.workpiece.name}-{digest[:8]}"
