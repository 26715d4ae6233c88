"""A simulated cell: its devices, its bench, the person who works at it, and the scorer that watches."""
