"""What the simulated cell looks like. Every mesh is computed here."""
