"""What needs no training: whether a camera can be trusted, what has come onto the bench, and where there is room."""
