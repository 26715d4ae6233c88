"""Measurements of speed, memory and accuracy. Each takes the path of its data."""
