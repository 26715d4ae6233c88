"""Collision-free paths in joint space, for any chain of spheres among boxes, cylinders and balls."""
