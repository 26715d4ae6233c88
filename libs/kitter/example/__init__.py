"""The gearbox example: its recipe, its family of variants, and the models that were trained for it."""

from kitter.example.variants import (
    EXAMPLE_FOLDER,
    all_parts,
    demo_variant,
    gearbox,
    training_variants,
    unseen_variants,
    withhold_picks,
)

__all__ = [
    "EXAMPLE_FOLDER",
    "all_parts",
    "demo_variant",
    "gearbox",
    "training_variants",
    "unseen_variants",
    "withhold_picks",
]
