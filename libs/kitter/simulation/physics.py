"""MuJoCo physics of the arm, the gripper and whatever they can touch. Only friction holds a part in the fingers."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from kitter.cell.robot import Robot
from kitter.robot.kinematics import ALPHA_RAD, Kinematics
from kitter.robot.shape import FINGER_SIZE_M, STROKE_M
from kitter.simulation.items import Array, Item, Shape, level_pose
from kitter.simulation.ur import Targets

TICK_S = 0.02
"""The servos get a new target this often."""
_STEPS_A_TICK = 5
_FINGER_STIFFNESS_N_M = 20_000
_BLOCKED_N = 2.0
_SHELF_X_M = -3.0


class Physics:
    """A compiled model cannot grow, so each body waits on a far shelf, asleep, until it is put on the bench."""

    def __init__(self, robot: Robot, bodies: Sequence[tuple[Shape, float]]) -> None:
        """`bodies` gives each one's shape and mass [kg]. They are known by their index from then on."""
        self.shapes = [shape for shape, _ in bodies]
        spec = _empty_bench()
        _add_gripper(spec, _add_arm(spec, robot.kinematics), robot.tool_length_m)
        for index, (shape, mass_kg) in enumerate(bodies):
            _add_body(spec, index, shape, mass_kg)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._data.qpos[:8] = *robot.home_rad, STROKE_M / 2, STROKE_M / 2
        self._poses = self._data.qpos[8:].reshape(-1, 7)
        self._speeds = self._data.qvel[8:].reshape(-1, 6)
        self._fingers = [self._model.geom(side).id for side in ("left", "right")]
        self._first_body_geom = self._model.ngeom - len(bodies)

    @property
    def joints_rad(self) -> Array:
        return np.array(self._data.qpos[:6])

    @property
    def opening_m(self) -> float:
        return float(self._data.qpos[6] + self._data.qpos[7])

    @property
    def fingers_blocked(self) -> bool:
        return bool(np.abs(self._data.qfrc_constraint[6:8]).min() > _BLOCKED_N)

    def tick(self, targets: Targets) -> None:
        """Advance by `TICK_S`, with the servos aiming to be at `targets` by then."""
        self._data.ctrl[:6] = (targets.joints_rad - self._data.qpos[:6]) / TICK_S
        self._data.ctrl[6:] = targets.opening_m / 2
        self._model.actuator_forcerange[6:] = -targets.force_n, targets.force_n
        mujoco.mj_step(self._model, self._data, _STEPS_A_TICK)

    def gripped(self) -> int | None:
        """The body that both fingers touch."""
        pairs = self._data.contact.geom
        left, right = (set(pairs[:, ::-1][pairs == finger].tolist()) for finger in self._fingers)
        bodies = [geom - self._first_body_geom for geom in left & right if geom >= self._first_body_geom]
        return min(bodies, default=None)

    def position_m(self, body: int) -> Array:
        return np.array(self._poses[body, :3])

    def item(self, body: int) -> Item:
        pose, rotation = level_pose(*self._poses[body, :3]), np.empty(9)
        mujoco.mju_quat2Mat(rotation, self._poses[body, 3:])
        pose[:3, :3] = rotation.reshape(3, 3)
        return Item(self.shapes[body], pose)

    def put(self, body: int, x_m: float, y_m: float, yaw_rad: float) -> None:
        self._poses[body] = x_m, y_m, 0, np.cos(yaw_rad / 2), 0, 0, np.sin(yaw_rad / 2)
        self._speeds[body] = 0

    def shelve(self, body: int) -> None:
        self.put(body, *_shelf_m(body), 0)


def _shelf_m(body: int) -> tuple[float, float]:
    return _SHELF_X_M, 0.2 * body


def _empty_bench() -> Any:
    spec = mujoco.MjSpec()
    spec.option.timestep = TICK_S / _STEPS_A_TICK
    spec.option.enableflags = mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.option.sleep_tolerance = 0.002
    # Stiff contacts and friction, so that a gripped part neither sinks into the fingers nor creeps out of them.
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    contact = spec.default.geom
    contact.solref, contact.solimp[:2] = (2.5 * spec.option.timestep, 1), (0.998, 0.9995)
    contact.friction[0] = 0.4
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    return spec


def _add_arm(spec: Any, arm: Kinematics) -> Any:
    """Six joints under speed servos, with gearing so heavy that no load disturbs them. Returns the flange."""
    link = spec.worldbody
    for index, (a_m, d_m, alpha_rad) in enumerate(zip(arm.a_m, arm.d_m, ALPHA_RAD, strict=True)):
        rotor = link.add_body(mass=1.5, inertia=(0.01, 0.01, 0.01), ipos=(0, 0, 0), explicitinertial=True, gravcomp=1)
        rotor.add_joint(name=f"joint-{index}", axis=(0, 0, 1), armature=100)
        spec.add_actuator(target=f"joint-{index}", trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_velocity(kv=15_000)
        link = rotor.add_body(pos=(a_m, 0, d_m), quat=Rotation.from_euler("x", alpha_rad).as_quat(scalar_first=True))
    return link


def _add_gripper(spec: Any, flange: Any, tool_length_m: float) -> None:
    half_m = np.array(FINGER_SIZE_M) / 2
    for name, side in (("left", 1), ("right", -1)):
        finger = flange.add_body(pos=(0, side * half_m[1], tool_length_m - half_m[2]), gravcomp=1)
        finger.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=(0, side, 0), armature=2, damping=200)
        # With a `contype` of their own, they touch everything but each other.
        pad = finger.add_geom(name=name, type=mujoco.mjtGeom.mjGEOM_BOX, size=half_m, contype=2, condim=4)
        pad.friction[:2] = 0.8, 0.01
        servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=(-1, 1))
        servo.set_to_position(kp=_FINGER_STIFFNESS_N_M)
    spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1="left", name2="right", solref=(0.01, 1))
    spec.geoms[0].conaffinity = 3


def _add_body(spec: Any, index: int, shape: Shape, mass_kg: float) -> None:
    length_m, width_m, height_m = shape.size_m
    body = spec.worldbody.add_body(pos=(*_shelf_m(index), 0))
    body.add_freejoint()
    geom = body.add_geom(pos=(0, 0, height_m / 2), mass=mass_kg, conaffinity=3)
    if shape.symmetry == 2:
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_BOX, (length_m / 2, width_m / 2, height_m / 2)
    else:
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_CYLINDER, (width_m / 2, height_m / 2, 0)
