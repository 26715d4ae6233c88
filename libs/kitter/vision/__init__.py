"""From camera frames to the parts and hands in each place of the cell."""
