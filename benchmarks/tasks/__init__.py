"""The third paper's experiments."""
