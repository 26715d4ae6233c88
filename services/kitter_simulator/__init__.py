"""The simulator: stands in for the robot, the camera and the person. No other service knows that it exists."""
