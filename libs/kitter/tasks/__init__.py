"""What the robot knows how to do: task templates, and their transfer to new objects."""
