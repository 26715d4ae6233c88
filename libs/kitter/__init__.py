"""An assembly cell in which a person builds and a UR5 brings the parts."""
