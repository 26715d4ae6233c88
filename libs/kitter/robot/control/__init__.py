"""The link to a UR controller and its gripper, and the loop that watches every move."""
