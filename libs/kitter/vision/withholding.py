"""What to tell a person about a place that is withheld for a cause that they can end."""

from kitter.v1.observations_pb2 import Unseen

ADVICE = {
    Unseen.UNSEEN_FOREIGN: "something that is no taught part lies there; take it out",
    Unseen.UNSEEN_UNSURE: "the camera is not sure what lies there; lay it flat and apart, or take it out",
    Unseen.UNSEEN_CAMERA_LOST: "the camera gives no frames; check its cable and power",
    Unseen.UNSEEN_CAMERA_FROZEN: "the camera repeats one frame; restart it",
    Unseen.UNSEEN_CAMERA_DARK: "the camera's picture is too dark; check the light",
    Unseen.UNSEEN_CAMERA_BLURRED: "the camera's picture is blurred; clean its lens and check its focus",
    Unseen.UNSEEN_CAMERA_COVERED: "the camera does not show the bench; it is covered or points elsewhere",
    Unseen.UNSEEN_CAMERA_MOVED: "the camera has moved; calibrate it, or put it back and check it under Cell set-up",
}
