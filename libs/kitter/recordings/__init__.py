"""Recordings: a stretch of the log in a file, and its decisions run again."""
