"""Train the example's link model on the recipes of the gearbox's training variants."""

import shutil
import sys

from kitter.example.variants import EXAMPLE_FOLDER, training_variants
from kitter.links.datasets import Dataset, types_by_role
from kitter.links.training.train import train
from kitter.recipes.facts import recipe_facts

STEPS = 300


def main() -> None:
    facts = [fact for recipe in training_variants() for fact in recipe_facts(recipe)]
    out = EXAMPLE_FOLDER / "models" / "links"
    # The cell asks only about steps that training never saw, where `auto` would use nothing but its paths.
    dataset = Dataset(facts, types=types_by_role(facts))
    train(dataset, out, method="paths", steps=STEPS, report=lambda line: print(line, file=sys.stderr))
    shutil.rmtree(out / "checkpoints")


if __name__ == "__main__":
    main()
