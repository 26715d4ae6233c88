"""The graph: search it, walk it, and ask the link model."""

from kitter_console.engineer.graph import search

__all__ = ["search"]
