"""Plain OMPL with MuJoCo's collision checks: the peer of kitter's planner, and the judge of every path.

MuJoCo reads the URDF itself, so the judge shares no geometry with kitter.
"""

import time
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
from ompl import base, geometric

_ALWAYS_OVERLAPPING = ("fts_robotside", "wrist_2_link")
_KINDS = {
    "box": (mujoco.mjtGeom.mjGEOM_BOX, (0.5, 0.5, 0.5)),
    "cylinder": (mujoco.mjtGeom.mjGEOM_CYLINDER, (1.0, 0.5, 0.0)),
    "sphere": (mujoco.mjtGeom.mjGEOM_SPHERE, (1.0, 0.0, 0.0)),
}


class Scene:
    def __init__(self, urdf: Path, srdf: Path, obstacles: list[dict]) -> None:
        spec = mujoco.MjSpec.from_string(_from_base_link(urdf))
        spec.compiler.fusestatic = False
        spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_FILTERPARENT
        bodies = {body.name for body in spec.bodies}
        pairs = [(pair.get("link1"), pair.get("link2")) for pair in ElementTree.parse(srdf).iter("disable_collisions")]
        for first, second in combinations(sorted(bodies), 2):
            if {(first, second), (second, first)} & {*pairs, _ALWAYS_OVERLAPPING}:
                spec.add_exclude(bodyname1=first, bodyname2=second)
        for obstacle in obstacles:
            kind, shares = _KINDS[obstacle["shape"]]
            size = np.resize(obstacle["size"], 3) * shares
            quaternion = np.roll(obstacle["quaternion_xyzw"], 1)
            spec.worldbody.add_geom(type=kind, size=size, pos=obstacle["position"], quat=quaternion)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)

    def free(self, joints_rad) -> bool:
        self._data.qpos[:] = joints_rad
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        return not self._data.ncon

    def collides(self, path_rad, step_rad: float = 0.005) -> bool:
        for start, goal in pairwise(np.array(path_rad)):
            samples = np.linspace(start, goal, 2 + int(np.linalg.norm(goal - start) / step_rad))
            if not all(map(self.free, samples)):
                return True
        return False

    def plan(self, start_rad: list[float], goal_rad: list[float], step_rad: float, seconds: float) -> dict:
        """RRT-Connect as it comes, and one pass of OMPL's shortening. Building the scene is not in its time."""
        started_s = time.perf_counter()
        space, bounds = base.RealVectorStateSpace(6), base.RealVectorBounds(6)
        bounds.setLow(-np.pi)
        bounds.setHigh(np.pi)
        space.setBounds(bounds)
        setup = geometric.SimpleSetup(space)
        setup.setStateValidityChecker(lambda state: self.free(state[0:6]))
        setup.getSpaceInformation().setStateValidityCheckingResolution(step_rad / space.getMaximumExtent())
        start, goal = space.allocState(), space.allocState()
        start[0:6], goal[0:6] = np.clip([start_rad, goal_rad], -np.pi, np.pi).tolist()
        setup.setStartAndGoalStates(start, goal)
        setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
        setup.solve(seconds)
        path_rad = None
        if setup.haveExactSolutionPath():
            path = setup.getSolutionPath()
            setup.getPathSimplifier().reduceVertices(path)
            path_rad = [path.getState(index)[0:6] for index in range(path.getStateCount())]
        return {"path": path_rad, "ms": 1000 * (time.perf_counter() - started_s)}


def _from_base_link(urdf: Path) -> str:
    """The URDF without its meshes, its masses and whatever carries `base_link`."""
    robot = ElementTree.parse(urdf).getroot()
    for joint in robot.findall("joint/child[@link='base_link']/.."):
        robot.remove(robot.find(f"link[@name='{joint.find('parent').get('link')}']"))
        robot.remove(joint)
    for link in robot.findall("link"):
        for part in [*link.findall("visual"), *link.findall("inertial")]:
            link.remove(part)
    return ElementTree.tostring(robot, encoding="unicode")
