"""Benchmarks of the planner, the motion service and its deliveries."""
