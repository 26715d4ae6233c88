"""A job's own process: `python -m kitter.vision.training JOB`."""

import os
import sys
import time
from pathlib import Path

from kitter.errors import KitterError

_ON_CARD = ("label_is_sure", "sure_is_right", "count_is_exact")


def give_way() -> None:
    """The cell gets the processor first, and where memory runs out, it is this process that the kernel ends."""
    os.nice(19)
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[1:] or cores)  # A priority counts only within a session or a container.
    Path("/proc/self/oom_score_adj").write_text("1000")


def train(folder: Path) -> None:
    from kitter.files.models import write_model
    from kitter.vision.detection.detector import Detector
    from kitter.vision.teaching.coco import read_pictures
    from kitter.vision.teaching.scoring import score_folder
    from kitter.vision.training.job import Job, Report

    job, started_s = Job(folder), time.monotonic()

    def tell(**fields: object) -> None:
        job.tell(Report.model_validate(fields | {"seconds": time.monotonic() - started_s}))

    try:
        from kitter.vision.teaching.teach import teach

        order = job.order()
        card = teach(
            read_pictures(job.taught_photos, order.heights_m),
            job.model,
            keep=job.kept_model,
            effort=order.effort,
            show_percent=lambda percent: tell(state="running", percent=percent),
        )
        figures = score_folder(Detector(job.model), job.scored_photos)
        if order.held_back_photos:
            metrics = {name: round(right / of, 4) for name, (right, of) in figures.items() if of and name in _ON_CARD}
            write_model(job.model, card.model_copy(update={"metrics": metrics}), {})
        tell(state="done", percent=100, figures=figures)
    except KitterError as error:
        tell(state="failed", failure=str(error).replace(str(job.kept_model), "the serving detector"))
    except Exception as error:
        tell(state="failed", failure=f"{error!r}; see {folder / 'output.log'}")
        raise


if __name__ == "__main__":
    give_way()  # Before any import starts a thread, since each thread has a priority of its own.
    train(Path(sys.argv[1]))
