"""The arm and its gripper: geometry, planning, the link to the controller, and carrying out a delivery."""
