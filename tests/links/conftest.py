"""A small plant whose facts follow a pattern, and models trained on it once."""

import random
from functools import cache

import pytest

from kitter.links.datasets import Dataset, types_by_role
from kitter.links.training.train import train

KINDS = 8


def product_facts(product):
    """Each kind of step picks its own part, in one of two sizes that only the product's bill tells apart."""
    sizes = random.Random(product)
    for kind in range(KINDS):
        step, part = f"{product}/step{kind}", f"part{kind}{sizes.choice('SL')}"
        yield product, "has_part", part
        yield product, "has_step", step
        yield step, "step_kind", f"kind{kind}"
        yield step, "picks", part


def write_facts(path, facts):
    path.write_text("".join("\t".join(fact) + "\n" for fact in facts))
    return path


@pytest.fixture(scope="session")
def facts_of():
    return lambda product: list(product_facts(product))


@pytest.fixture(scope="session")
def write():
    return write_facts


@pytest.fixture(scope="session")
def plant(tmp_path_factory):
    """A data folder. Every held-out fact is a `picks`."""
    folder = tmp_path_factory.mktemp("plant")
    facts = [fact for number in range(24) for fact in product_facts(f"product{number}")]
    held = random.Random(0).sample([fact for fact in facts if fact[1] == "picks"], 50)
    write_facts(folder / "train.tsv", [fact for fact in facts if fact not in held])
    write_facts(folder / "valid.tsv", held[:30])
    write_facts(folder / "test.tsv", held[30:])
    write_facts(folder / "entity_types.tsv", [(entity, *kinds) for entity, kinds in types_by_role(facts).items()])
    return folder


@pytest.fixture(scope="session")
def model_of(plant, tmp_path_factory):
    @cache
    def trained(method):
        folder = tmp_path_factory.mktemp(method)
        train(Dataset.read(plant), folder, method=method, steps=80)
        return folder

    return trained
