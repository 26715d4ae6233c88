"""Teach a detector from labelled pictures. `teach` and what it imports need torch; nothing that serves does."""
