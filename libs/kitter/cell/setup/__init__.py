"""A cell's set-up: the part of its cell file that an engineer changes while it runs, and the versions of that."""
