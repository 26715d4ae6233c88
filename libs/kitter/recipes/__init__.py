"""Recipes: what is built, from which parts, in which orders."""
