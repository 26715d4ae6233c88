"""Train a detector from labelled pictures. This needs torch; nothing that serves imports it."""
