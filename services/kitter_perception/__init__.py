"""The perception service: frames to the parts and hands in each place."""
