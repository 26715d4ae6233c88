"""Each kind's gate. It is imported when first needed, since it brings large libraries."""

from kitter.upgrades.comparison import Gate


def gate_of(kind: str) -> Gate:
    match kind:
        case "links":
            from kitter.upgrades import link_gate

            return link_gate
        case "habits":
            from kitter.upgrades import habits_gate

            return habits_gate
        case "tasks":
            from kitter.upgrades import task_gate

            return task_gate
        case _:
            from kitter.upgrades import detector_gate

            return detector_gate
