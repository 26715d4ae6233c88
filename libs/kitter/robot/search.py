"""Search for a way round obstacles, with OMPL."""

from collections.abc import Callable
from typing import Any

import numpy as np
from ompl import base, geometric, util

from kitter.robot.kinematics import JOINT_LIMIT_RAD, Array

_SEARCH_S = 2.0
_DETOUR_RAD = np.array([1.0, 1.0, 1.0, 1e-3, 1e-3, 1.0])
_STATE_OF_JOINTS = np.eye(6)
_STATE_OF_JOINTS[1:3, 3] = 1.0
"""The search has the tool's pitch in place of the first wrist. It leaves that alone, so a cup stays level."""
_JOINTS_OF_STATE = np.linalg.inv(_STATE_OF_JOINTS)

util.noOutputHandler()


def way_round(start_rad: Array, goal_rad: Array, free_between: Callable[[Array, Array], bool]) -> list[Array] | None:
    """Waypoints from start to goal, both included, that are joined by free lines in joint space."""
    ends = np.array([start_rad, goal_rad]) @ _STATE_OF_JOINTS
    bounds = base.RealVectorBounds(6)
    for axis in range(6):
        bounds.setLow(axis, ends[:, axis].min() - _DETOUR_RAD[axis])
        bounds.setHigh(axis, ends[:, axis].max() + _DETOUR_RAD[axis])
    space = base.RealVectorStateSpace(6)
    space.setBounds(bounds)
    problem = geometric.SimpleSetup(space)
    information = problem.getSpaceInformation()

    class WholeLines(base.MotionValidator):  # type: ignore[misc, unused-ignore]
        def checkMotion(self, first: Any, second: Any) -> bool:  # noqa: N802
            return free_between(_joints(first), _joints(second))

    problem.setStateValidityChecker(lambda state: bool((np.abs(_joints(state)) <= JOINT_LIMIT_RAD).all()))
    information.setMotionValidator(WholeLines(information))
    start, goal = space.allocState(), space.allocState()
    start[0:6], goal[0:6] = ends.tolist()
    problem.setStartAndGoalStates(start, goal)
    problem.setPlanner(geometric.RRTConnect(information))
    problem.solve(_SEARCH_S)
    if not problem.haveExactSolutionPath():
        return None
    path, simplifier = problem.getSolutionPath(), problem.getPathSimplifier()
    simplifier.partialShortcutPath(path, 20)
    simplifier.reduceVertices(path, 20, 20, 1.0)
    return [_joints(path.getState(index)) for index in range(path.getStateCount())]


def _joints(state: Any) -> Array:
    return np.asarray(state[0:6] @ _JOINTS_OF_STATE)
