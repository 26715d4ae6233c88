"""Recorded builds: what people really did, one row a step."""
