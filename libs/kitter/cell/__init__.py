"""The cell file: where things are. Lengths are in metres, in the base frame of the robot's controller."""
