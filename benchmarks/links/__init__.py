"""Measure link prediction: `python -m benchmarks.links GRAPHS RESULTS.jsonl`."""
