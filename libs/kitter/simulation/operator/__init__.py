"""The simulated person at the bench, who knows the cell only by its screen."""
