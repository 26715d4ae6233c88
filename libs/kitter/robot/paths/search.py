"""Search for a way round obstacles with OMPL's RRT-Connect, and shorten it."""

from typing import Any

import numpy as np
from ompl import base, geometric, util

from kitter.robot.kinematics import Array
from kitter.robot.paths.model import CollisionModel

_REACH_M = 0.5
"""How far a tree grows at a time."""
_SHORTCUTS = 10

util.noOutputHandler()
util.RNG.setSeed(1)


def way_round(
    model: CollisionModel, ends_rad: Array, state_of_joints: Array, limits: Array, seconds: float
) -> Array | None:
    """Waypoints from `ends_rad[0]` to `ends_rad[1]` that free lines join; None if time runs out.

    It searches the states `joints @ state_of_joints`, whose distances should be about metres of the arm's travel,
    between the lowest and the highest in `limits`.
    """
    ends, axes = ends_rad @ state_of_joints, len(state_of_joints)
    bounds = base.RealVectorBounds(axes)
    for axis, values in enumerate(np.vstack([limits, ends]).T.tolist()):
        bounds.setLow(axis, min(values))
        bounds.setHigh(axis, max(values))
    space = base.RealVectorStateSpace(axes)
    space.setBounds(bounds)
    information = base.SpaceInformation(space)
    joints_of_state = np.linalg.inv(state_of_joints).astype(float)
    information.setMotionValidator(_WholeLines(information, model, joints_of_state))
    information.setStateValidityChecker(base.AllValidStateValidityChecker(information))  # A line includes its ends.
    information.setup()

    start, goal = space.allocState(), space.allocState()
    start[0:axes], goal[0:axes] = ends.tolist()
    problem = base.ProblemDefinition(information)
    problem.setStartAndGoalStates(start, goal)
    planner = geometric.RRTConnect(information)
    planner.setRange(_REACH_M)
    planner.setProblemDefinition(problem)
    planner.solve(base.timedPlannerTerminationCondition(seconds))
    if not problem.hasExactSolution():
        return None

    path, simplifier = problem.getSolutionPath(), geometric.PathSimplifier(information)
    simplifier.reduceVertices(path, _SHORTCUTS, _SHORTCUTS, 1.0)
    simplifier.partialShortcutPath(path, _SHORTCUTS)
    simplifier.reduceVertices(path, _SHORTCUTS, _SHORTCUTS, 1.0)
    waypoints_rad: Array = [path.getState(index)[0:axes] for index in range(path.getStateCount())] @ joints_of_state
    waypoints_rad[[0, -1]] = ends_rad  # To the last digit.
    return waypoints_rad


class _WholeLines(base.MotionValidator):  # type: ignore[misc, unused-ignore]
    def __init__(self, information: Any, model: CollisionModel, joints_of_state: Array) -> None:
        super().__init__(information)
        self._model = model
        self._joints_of_state = joints_of_state
        self._all = slice(0, len(joints_of_state))

    def checkMotion(self, first: Any, second: Any) -> bool:  # noqa: N802
        return self._model.free_line(np.dot((first[self._all], second[self._all]), self._joints_of_state))
