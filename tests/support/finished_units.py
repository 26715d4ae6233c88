"""Finished gearboxes with made-up timelines, as many as are wanted, written straight to a store."""

import random
import time

from kitter.example import gearbox
from kitter.knowledge.store import Batch
from kitter.knowledge.units import record_of
from kitter.recipes.wire import to_message
from kitter.v1 import timeline_pb2 as pb
from kitter.v1.events_pb2 import PartLot, UnitFinished
from kitter.v1.recipe_pb2 import EVIDENCE_TRAY

KINDS = 97
"""So many different builds are made up, and then repeated."""


def made_up_unit(seed, frames=()):
    """With a step's frame from `frames`, in turn."""
    chance, unit = random.Random(seed), UnitFinished(product="gearbox", recipe_version=1, operator="5f0c2a9be417")
    timeline, now_s, robot_s = unit.timeline, 0.0, 0.0
    for number, step in enumerate(to_message(gearbox()).steps):
        done = unit.steps.add(step=step.id, evidence=step.evidence or EVIDENCE_TRAY, parts=step.parts)
        done.operator = unit.operator
        done.lots.extend(PartLot(part=each.part, lot=f"L-{2200 + number}") for each in step.parts)
        done.frame_sha256.append(frames[number % len(frames)] if frames else f"{chance.getrandbits(256):064x}")
        for part in (each.part for each in step.parts if each.part != "housing"):
            robot_s = max(robot_s, now_s - 25)
            for has_failed in [True] * (chance.random() < 0.04) + [False]:
                start_s, robot_s = robot_s, robot_s + chance.uniform(9, 14)
                span = {"start_s": start_s, "end_s": robot_s, "step": step.id, "part": part}
                timeline.robot.add(activity=pb.ACTIVITY_FETCHING, failed=has_failed, **span)
                if has_failed:
                    timeline.failures.add(stage=pb.FAILURE_STAGE_DELIVERY, at_s=robot_s, detail="The gripper missed")
            if robot_s > now_s:
                timeline.operator.add(activity=pb.ACTIVITY_WAITING, **(span | {"start_s": now_s}))
                timeline.waiting_s, now_s = timeline.waiting_s + robot_s - now_s, robot_s
        end_s = now_s + chance.uniform(8, 24)
        timeline.operator.add(activity=pb.ACTIVITY_WORKING, start_s=now_s, end_s=end_s, step=step.id)
        now_s = end_s
    if chance.random() < 0.15:
        timeline.failures.add(stage=pb.FAILURE_STAGE_RECOGNITION, at_s=now_s, detail="The last step needed a touch")
    timeline.cycle_s, timeline.robot_busy_s = now_s, sum(span.end_s - span.start_s for span in timeline.robot)
    for stage in pb.FailureStage.values()[1:]:
        failures = sum(each.stage == stage for each in timeline.failures)
        timeline.stages.add(stage=stage, trials=len(unit.steps), failures=failures)
    return unit


def store_units(store, count, frames=()):
    """GB-000000 is the oldest. An order has fifty, and the last of every hundred is scrapped."""
    kinds, first_s = [made_up_unit(seed, frames) for seed in range(min(count, KINDS))], int(time.time()) - 300 * count
    for start in range(0, count, 5_000):
        batch = Batch()
        for number in range(start, min(start + 5_000, count)):
            unit = kinds[number % KINDS]
            unit.serial, unit.order = f"GB-{number:06}", f"WO-{1000 + number // 50}"
            unit.scrap_reason = "Cracked housing" * (number % 100 == 99)
            unit.timeline.started_at.FromSeconds(first_s + 300 * number)
            batch.records.append(record_of(unit))
        store.write(batch)
