"""The longer benchmarks, which print figures of their own: beside a peer, with training, or on a whole cell."""

from pathlib import Path

BUILT = Path(__file__).parents[2] / "dist" / "benchmarks"


def studies(data: Path) -> dict[str, list[object]]:
    """By name, a module and its arguments. PyKEEN needs the extra `benchmarks`."""
    BUILT.mkdir(parents=True, exist_ok=True)
    return {
        "links beside PyKEEN": ["benchmarks.links", data / "graphs", BUILT / "links.jsonl"],
        "planning beside OMPL": ["benchmarks.motion.plans", data / "motion"],
        "teaching parts": ["benchmarks.perception", "photos", data / "parts" / "screws"],
        "manuals": ["benchmarks.manuals", data],
        "long lists": ["benchmarks.lists", data / "graphs" / "fb15k237"],
        "decisions": ["benchmarks.state"],
        "the arm's reactions": ["benchmarks.motion.reactions"],
        "the operator's page": ["benchmarks.console"],
        "the demo": ["benchmarks.cell"],
    }
