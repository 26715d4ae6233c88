"""The operator as a jointed figure, whose right hand does the work."""

import numpy as np

from kitter.simulation.drawing.meshes import Colour, Look, rod
from kitter.simulation.items import Array, level_pose
from kitter.simulation.snapshot import Person

GLOVE: Colour = (1.0, 0.0, 1.0)
JACKET: Colour = (0.0, 1.0, 1.0)
"""In a look, these two stand for the colours that the person wears."""
_SKIN = (0.80, 0.62, 0.50)
_TROUSERS = (0.18, 0.20, 0.25)
_BODY_X_M = 1.34
_SHOULDER_M = np.array([0.0, 0.19, 0.44])
_WRIST_M = np.array([0.115, 0.0, 0.035])


def person_looks() -> dict[str, Look]:
    """A hand's origin is between its fingertips, and its wrist lies toward x."""
    hand = [rod((0, 0, 0), (0.02, 0, 0), 0.04, 16).scaled((1.1, 1.05, 0.45)).at(0.055, 0, 0.034)]
    hand += [rod(_WRIST_M - (0.02, 0, 0), _WRIST_M, 0.027), rod((0.07, -0.034, 0.028), (0.02, -0.048, 0.012), 0.0105)]
    for y_m, tip_x_m in ((-0.028, -0.018), (-0.009, -0.026), (0.01, -0.021), (0.028, -0.006)):
        knuckle = (tip_x_m + 0.02, y_m, 0.034)
        hand += [rod((0.04, y_m, 0.038), knuckle, 0.0095), rod(knuckle, (tip_x_m, y_m, 0.01), 0.009)]
    left_elbow, left_wrist = (0.03, -0.235, 0.17), (-0.02, -0.24, -0.08)
    body = [
        (JACKET, rod((0, 0, 0.04), (0, 0, 0.34), 0.175, 32).scaled((0.64, 1, 1))),
        (JACKET, rod(_SHOULDER_M * (1, -1, 1), _SHOULDER_M, 0.056, 24)),
        (JACKET, rod(_SHOULDER_M * (1, -1, 1), left_elbow, 0.046, 24)),
        (JACKET, rod(left_elbow, left_wrist, 0.038, 24)),
        (GLOVE, rod(left_wrist, (-0.035, -0.235, -0.16), 0.032, 16)),
        (_SKIN, rod((0, 0, 0.5), (-0.015, 0, 0.58), 0.044, 16)),
        (_SKIN, rod((-0.025, 0, 0.635), (-0.03, 0, 0.665), 0.086, 32)),
        ((0.24, 0.17, 0.13), rod((-0.012, 0, 0.672), (-0.024, 0, 0.685), 0.088, 32)),
        *((_TROUSERS, rod((0, y_m, -0.05), (0, y_m, -0.83), 0.078, 16)) for y_m in (-0.085, 0.085)),
    ]
    return {"hand": [(GLOVE, mesh) for mesh in hand], "body": body}


def placed_person(person: Person) -> tuple[dict[str, Array], list[tuple[Array, Array, float]]]:
    """The pose of each look, and the right sleeve as two lines with their radii. It stretches for a long reach."""
    body = level_pose(_BODY_X_M, person.stance_y_m)
    shoulder_m, hand_m = body[:3, 3] + _SHOULDER_M, np.array(person.hand_m)
    slack_m = max(0.0, 0.75 - float(np.linalg.norm(shoulder_m - hand_m)))
    elbow_m = (shoulder_m + hand_m) / 2 + np.array([0.06, 0.3 * slack_m, -0.05 - 0.2 * slack_m])
    hand = level_pose(*person.hand_m, yaw_rad=np.arctan2(*(elbow_m - hand_m)[1::-1]))
    cuff_m = hand[:3, :3] @ (_WRIST_M + np.array([0.03, 0, 0.008])) + hand_m
    return {"hand": hand, "body": body}, [(cuff_m, elbow_m, 0.036), (elbow_m, shoulder_m, 0.046)]
