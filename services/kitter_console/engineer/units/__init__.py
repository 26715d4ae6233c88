"""Finished units: the list with its figures, and each unit's record."""

from kitter_console.engineer.units import listing, record

__all__ = ["listing", "record"]
