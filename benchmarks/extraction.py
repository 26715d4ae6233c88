"""Measure an extractor on a file of labelled sentences: its F1, speed and memory."""

import json
import resource
import time
from pathlib import Path

import typer

from kitter.extraction.extractor import Extractor
from kitter.extraction.metrics import f1_scores
from kitter.extraction.sentences import read_labelled


def main(model: Path, labelled: Path) -> None:
    true = read_labelled(labelled)
    started_s = time.perf_counter()
    extractor = Extractor.load(model)
    loaded_s = time.perf_counter()
    found = extractor.extract([sentence.tokens for sentence in true])
    figures = {
        "load_s": round(loaded_s - started_s, 1),
        "sentences_per_s": round(len(true) / (time.perf_counter() - loaded_s)),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    print(json.dumps({name: round(f1, 3) for name, f1 in f1_scores(found, true).items()} | figures))


if __name__ == "__main__":
    typer.run(main)
