"""The transfer service: an object and a skill to the robot's actions."""
