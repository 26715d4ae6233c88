"""Recipes: import, edit, check, compare and release them."""

from kitter_console.engineer.recipes import listing, recipe

__all__ = ["listing", "recipe"]
