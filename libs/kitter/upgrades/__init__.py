"""Model upgrades: pack a model, compare it with the one that serves, and keep those that a cell has served."""
