"""The graph service: the one owner of the store."""
