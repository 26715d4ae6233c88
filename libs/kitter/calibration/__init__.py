"""Find where a camera is."""
