"""The sole owner of the arm and the gripper."""
