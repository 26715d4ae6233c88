"""The engineer's pages. Each module or package here adds its own when it is imported."""
