"""MuJoCo physics of the arm, the gripper and whatever they can touch. Only friction holds a part in the fingers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from kitter.cell.robot import Robot
from kitter.robot.kinematics import Kinematics, transform
from kitter.robot.shape import FINGER_SIZE_M, STROKE_M
from kitter.simulation.items import Array, level_pose
from kitter.simulation.ur import Controller, Targets

TICK_S = 0.02
"""The servos get a new target this often."""
_STEPS_A_TICK = 5
_FINGER_STIFFNESS_N_M = 20_000
_WRIST_STIFFNESS = np.array([15_000.0, 15_000.0, 30_000.0, 100.0])
"""How the arm gives along the flange's axes [N/m], and about its own [Nm/rad]. Forces are read from that."""
_PAD_FRICTION, _PART_FRICTION = 0.8, 0.4
"""A contact has the higher of its two sides'."""
_BLOCKED_N = 2.0
_SHELF_X_M = -3.0
_ARM, _WRIST, _FINGERS, _BODIES_FROM = slice(0, 6), slice(6, 10), slice(10, 12), 12

# The most by which a seeded cell differs from its file, each way.
_BASE_OFF_M, _BASE_OFF_RAD = (0.001, 0.001, 0.0003), 0.001
"""Against the camera's world, as a hand-eye calibration leaves it."""
_JOINT_OFF_RAD = 0.0003
_FRICTION_SHARE = 0.3


class Body(NamedTuple):
    """A box or an upright cylinder. Its origin is the middle of its underside, and its length lies along x."""

    size_m: tuple[float, float, float]
    mass_kg: float
    round: bool = False


class Physics:
    """A compiled model cannot grow, so each body waits on a far shelf, asleep, until it is put on the bench."""

    def __init__(
        self,
        robot: Robot,
        bodies: Sequence[Body],
        noise: np.random.Generator | None = None,
        furnish: Callable[[Any], None] = lambda spec: None,
    ) -> None:
        """Bodies go by their index. `noise` draws errors of calibration and friction. `furnish` adds fixtures."""

        def off(most: float | Sequence[float]) -> Array:
            return np.multiply(most, noise.uniform(-1, 1, np.shape(most)) if noise else 0.0)

        spec = _empty_bench()
        base = transform(off(_BASE_OFF_M).tolist(), (0, 0, float(off(_BASE_OFF_RAD))))
        flange = _add_arm(spec, robot.kinematics, base, off([_JOINT_OFF_RAD] * 6))
        _add_gripper(spec, flange, robot.tool_length_m, _PAD_FRICTION * (1 + float(off(_FRICTION_SHARE))))
        for index, body in enumerate(bodies):
            _add_body(spec, index, body, _PART_FRICTION * (1 + float(off(_FRICTION_SHARE))))
        furnish(spec)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._data.qpos[_ARM], self._data.qpos[_FINGERS] = robot.home_rad, STROKE_M / 2
        self._poses = self._data.qpos[_BODIES_FROM:][: 7 * len(bodies)].reshape(-1, 7)
        self._speeds = self._data.qvel[_BODIES_FROM:][: 6 * len(bodies)].reshape(-1, 6)
        self._wrist_axes = self._data.xaxis[_WRIST]
        self._fingers = [self._model.geom(side).id for side in ("left", "right")]
        self._bodies = {self._model.geom(f"body-{index}").id: index for index in range(len(bodies))}

    @property
    def joints_rad(self) -> Array:
        return np.array(self._data.qpos[_ARM])

    @property
    def opening_m(self) -> float:
        return float(self._data.qpos[_FINGERS].sum())

    @property
    def grip_n(self) -> float:
        """What each finger presses with."""
        return float(np.abs(self._data.qfrc_constraint[_FINGERS]).min())

    @property
    def fingers_blocked(self) -> bool:
        return self.grip_n > _BLOCKED_N

    @property
    def wrench(self) -> Array:
        """The force [N] and the torque [Nm] on the tool, along the base's axes."""
        loads = (_WRIST_STIFFNESS * self._data.qpos[_WRIST])[:, None] * self._wrist_axes
        return np.concatenate([loads[:3].sum(axis=0), loads[3]])

    def tick(self, targets: Targets) -> None:
        """Advance by `TICK_S`, with the servos aiming to be at `targets` by then."""
        self._data.ctrl[:6] = (targets.joints_rad - self._data.qpos[_ARM]) / TICK_S
        self._data.ctrl[6:] = targets.opening_m / 2
        self._model.actuator_forcerange[6:] = -targets.force_n, targets.force_n
        mujoco.mj_step(self._model, self._data, _STEPS_A_TICK)

    def obey(self, controller: Controller, until_s: float) -> None:
        """One tick as the plant of a controller."""
        self.tick(controller.targets(until_s))
        controller.sense(until_s, self.joints_rad, self.opening_m, self.fingers_blocked, self.wrench)

    def gripped(self) -> int | None:
        """The body that both fingers touch."""
        pairs = self._data.contact.geom
        left, right = (set(pairs[:, ::-1][pairs == finger].tolist()) for finger in self._fingers)
        return min((self._bodies[geom] for geom in left & right if geom in self._bodies), default=None)

    def position_m(self, body: int) -> Array:
        return np.array(self._poses[body, :3])

    def pose(self, body: int) -> Array:
        pose, rotation = level_pose(*self._poses[body, :3]), np.empty(9)
        mujoco.mju_quat2Mat(rotation, self._poses[body, 3:])
        pose[:3, :3] = rotation.reshape(3, 3)
        return pose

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
    contact.friction[0] = 0.2
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), conaffinity=3)
    return spec


def _add_arm(spec: Any, arm: Kinematics, base: Array, joints_off_rad: Array) -> Any:
    """Six joints under speed servos, with gearing so heavy that no load disturbs them. Returns the flange."""
    link = spec.worldbody.add_body(**_placed(base))
    for index, (correction, onward, off_rad) in enumerate(zip(arm.corrections, arm.links, joints_off_rad, strict=True)):
        rotor = link.add_body(**_placed(correction @ transform((0, 0, 0), (0, 0, off_rad))), **_weighing(1.5, 0.01))
        rotor.add_joint(name=f"joint-{index}", axis=(0, 0, 1), armature=100)
        spec.add_actuator(target=f"joint-{index}", trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_velocity(kv=15_000)
        link = rotor.add_body(**_placed(onward))
    return link


def _add_gripper(spec: Any, flange: Any, tool_length_m: float, pad_friction: float) -> None:
    palm, slide = flange.add_body(**_weighing(0.05, 1e-4)), mujoco.mjtJoint.mjJNT_SLIDE
    for axis, stiffness in zip(np.eye(3), _WRIST_STIFFNESS, strict=False):
        palm.add_joint(type=slide, axis=axis, stiffness=stiffness, armature=2, damping=300)
    palm.add_joint(axis=(0, 0, 1), stiffness=_WRIST_STIFFNESS[3], armature=0.01, damping=1.5)
    half_m = np.array(FINGER_SIZE_M) / 2
    for name, side in (("left", 1), ("right", -1)):
        finger = palm.add_body(pos=(0, side * half_m[1], tool_length_m - half_m[2]), gravcomp=1)
        finger.add_joint(name=name, type=slide, axis=(0, side, 0), armature=2, damping=200)
        # With a `contype` of their own, they touch everything but each other.
        pad = finger.add_geom(name=name, type=mujoco.mjtGeom.mjGEOM_BOX, size=half_m, contype=2, condim=4)
        pad.friction[:2] = pad_friction, 0.01
        servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=(-1, 1))
        servo.set_to_position(kp=_FINGER_STIFFNESS_N_M)
    spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1="left", name2="right", solref=(0.01, 1))


def _add_body(spec: Any, index: int, body: Body, friction: float) -> None:
    length_m, width_m, height_m = body.size_m
    carrier = spec.worldbody.add_body(pos=(*_shelf_m(index), 0))
    carrier.add_freejoint()
    geom = carrier.add_geom(name=f"body-{index}", pos=(0, 0, height_m / 2), mass=body.mass_kg, conaffinity=7)
    geom.friction[0] = friction
    if body.round:
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_CYLINDER, (width_m / 2, height_m / 2, 0)
    else:
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_BOX, (length_m / 2, width_m / 2, height_m / 2)


def _placed(pose: Array) -> dict[str, Any]:
    return {"pos": pose[:3, 3], "quat": Rotation.from_matrix(pose[:3, :3]).as_quat(scalar_first=True)}


def _weighing(mass_kg: float, inertia_kg_m2: float) -> dict[str, Any]:
    return {
        "mass": mass_kg,
        "inertia": (inertia_kg_m2,) * 3,
        "ipos": (0, 0, 0),
        "explicitinertial": True,
        "gravcomp": 1,
    }
