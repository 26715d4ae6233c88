"""Draw snapshots with MuJoCo's renderer, on any EGL driver: Mesa's software one needs no GPU and no display."""

import os
import sys
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from kitter.cell.camera import Camera
from kitter.cell.file import Cell
from kitter.errors import Unavailable
from kitter.example import all_parts
from kitter.robot.shape import FINGER_SIZE_M
from kitter.simulation.drawing.arm import finger_look, link_looks
from kitter.simulation.drawing.bench import bench_look
from kitter.simulation.drawing.meshes import Colour, Look, Mesh, joined
from kitter.simulation.drawing.parts import looks_of
from kitter.simulation.drawing.person import GLOVE, JACKET, person_looks, placed_person
from kitter.simulation.items import Array, Shape, level_pose
from kitter.simulation.snapshot import OUTFITS, Snapshot

Image = NDArray[np.uint8]

BACKGROUND, ARM, PERSON, FIRST_ITEM = range(4)
"""What a pixel shows. A snapshot's items count on from `FIRST_ITEM`."""
_MOST_GEOMS = 4000


class Light(NamedTuple):
    brightness: float = 1.0
    direction: tuple[float, float, float] = (-0.25, 0.35, -1.0)


class _Piece(NamedTuple):
    """All of a look that has one colour. MuJoCo keeps each mesh in a frame of its own choosing."""

    colour: Colour
    mesh_id: int
    look_tform_mesh: Array


class Studio:
    """One camera's view of a cell. Its context belongs to the thread that made it."""

    def __init__(
        self, cell: Cell, camera: Camera, items: Mapping[Shape, Look] | None = None, *, shadows: bool = False
    ) -> None:
        """`items` has the look of all that may lie on the bench; by default, of the example's parts."""
        self._arm = cell.robot.kinematics
        looks: dict[Hashable, Look] = {"bench": bench_look(cell), "finger": finger_look()}
        looks.update(person_looks().items())
        looks.update(enumerate(link_looks(self._arm)))
        looks.update((items or looks_of(map(Shape, all_parts()))).items())
        spec = _stage(camera, shadows)
        colours = {name: _add_meshes(spec, look) for name, look in looks.items()}
        self._model = spec.compile()
        self._pieces = {name: [self._piece(*pair) for pair in meshes.items()] for name, meshes in colours.items()}
        self._gl = _open_context(*camera.size_px)
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._viewport = mujoco.MjrRect(0, 0, *camera.size_px)
        self._scene = mujoco.MjvScene(self._model, _MOST_GEOMS)
        data, view = mujoco.MjData(self._model), mujoco.MjvCamera()
        view.type, view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        mujoco.mj_forward(self._model, data)
        mujoco.mjv_updateScene(
            self._model, data, mujoco.MjvOption(), None, view, mujoco.mjtCatBit.mjCAT_ALL, self._scene
        )
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
        self._geoms = self._scene.geoms

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def draw(self, snapshot: Snapshot, light: Light) -> Image:
        """RGB, (height, width, 3)."""
        headlight, lamp = self._scene.lights[:2]
        lamp.dir = np.array(light.direction) / np.linalg.norm(light.direction)
        lamp.diffuse, headlight.ambient = [0.42 * light.brightness] * 3, [0.36 * light.brightness] * 3
        return self._render(snapshot, labels=False)

    def label(self, snapshot: Snapshot) -> NDArray[np.int32]:
        """What each pixel shows, (height, width)."""
        colours = self._render(snapshot, labels=True).astype(np.int32)
        return np.maximum(colours[..., 0] + 256 * colours[..., 1] - 1, BACKGROUND)

    def _render(self, snapshot: Snapshot, *, labels: bool) -> Image:
        self._scene.ngeom = 0
        self._add("bench", np.eye(4), BACKGROUND)
        for index, item in enumerate(snapshot.items):
            self._add(item.shape, item.base_tform_item, FIRST_ITEM + index)
        self._add_arm(snapshot)
        self._add_person(snapshot)
        for flag in (mujoco.mjtRndFlag.mjRND_SEGMENT, mujoco.mjtRndFlag.mjRND_IDCOLOR):
            self._scene.flags[flag] = labels
        self._gl.make_current()
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        bottom_up = np.empty((self._viewport.height, self._viewport.width, 3), np.uint8)
        mujoco.mjr_readPixels(bottom_up, None, self._viewport, self._context)
        return np.ascontiguousarray(bottom_up[::-1])

    def _add_arm(self, snapshot: Snapshot) -> None:
        frames = self._arm.link_frames(snapshot.joints_rad)
        for link, base_tform_link in enumerate(frames):
            self._add(link, base_tform_link, ARM)
        for side in (1, -1):
            offset_m = side * (snapshot.opening_m + FINGER_SIZE_M[1]) / 2
            self._add("finger", frames[6] @ level_pose(0, offset_m, self._arm.tool_length_m), ARM)

    def _add_person(self, snapshot: Snapshot) -> None:
        person = snapshot.person
        worn = dict(zip((GLOVE, JACKET), OUTFITS[person.outfit], strict=True))
        poses, sleeve = placed_person(person)
        for name, pose in poses.items():
            self._add(name, pose, PERSON, worn)
        if person.holding:
            self._add(person.holding, poses["hand"] @ level_pose(0, 0, 0.015 - person.holding.size_m[2]), PERSON)
        for start_m, end_m, radius_m in sleeve:
            geom = self._next_geom(np.eye(4), worn[JACKET], PERSON)
            mujoco.mjv_connector(geom, mujoco.mjtGeom.mjGEOM_CAPSULE, radius_m, start_m, end_m)

    def _add(self, look: Hashable, pose: Array, label: int, worn: Mapping[Colour, Colour] = {}) -> None:
        for colour, mesh_id, look_tform_mesh in self._pieces[look]:
            geom = self._next_geom(pose @ look_tform_mesh, worn.get(colour, colour), label)
            geom.dataid = 2 * mesh_id  # The odd ones are the meshes' convex hulls.

    def _next_geom(self, pose: Array, colour: Colour, label: int) -> Any:
        geom = self._geoms[self._scene.ngeom]
        self._scene.ngeom += 1
        mujoco.mjv_initGeom(geom, mujoco.mjtGeom.mjGEOM_MESH, _ONES, pose[:3, 3], pose[:3, :3].ravel(), (*colour, 1))
        geom.segid, geom.category, geom.specular = label, mujoco.mjtCatBit.mjCAT_DYNAMIC, 0.35
        return geom

    def _piece(self, colour: Colour, mesh_id: int) -> _Piece:
        pose = level_pose(*self._model.mesh_pos[mesh_id])
        pose[:3, :3] = Rotation.from_quat(self._model.mesh_quat[mesh_id], scalar_first=True).as_matrix()
        return _Piece(colour, mesh_id, pose)


_ONES = np.ones(3)


def _stage(camera: Camera, shadows: bool) -> Any:
    """A camera and the lights."""
    spec = mujoco.MjSpec()
    spec.visual.global_.offwidth, spec.visual.global_.offheight = camera.size_px
    spec.visual.quality.offsamples = 0  # Multisampling takes four times as long, and would blend the labels.
    spec.visual.quality.shadowsize = 4096 if shadows else 0
    spec.stat.extent, spec.stat.center = 1.4, (0.6, 0, 0)
    spec.visual.map.znear, spec.visual.map.zfar = 0.2, 6
    headlight = spec.visual.headlight
    headlight.diffuse, headlight.specular = [0.28] * 3, [0.1] * 3
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, pos=(1.1, -0.7, 2), specular=[0.4] * 3)
    # OpenGL's camera looks along -z with y up, which is OpenCV's turned about x.
    turn = Rotation.from_quat(camera.base_tform_camera.quaternion_xyzw) * Rotation.from_euler("x", np.pi)
    spec.worldbody.add_camera(
        pos=camera.base_tform_camera.translation_m,
        quat=turn.as_quat(scalar_first=True),
        fovy=np.degrees(2 * np.arctan(camera.size_px[1] / 2 / camera.focal_px[1])),
    )
    return spec


def _add_meshes(spec: Any, look: Look) -> dict[Colour, int]:
    by_colour: dict[Colour, list[Mesh]] = defaultdict(list)
    for colour, mesh in look:
        by_colour[colour].append(mesh)
    ids = {}
    for colour, meshes in by_colour.items():
        corners, normals = joined(meshes)
        ids[colour] = len(spec.meshes)
        spec.add_mesh(
            name=f"mesh-{ids[colour]}",
            uservert=corners.ravel().tolist(),
            usernormal=normals.ravel().tolist(),
            userface=list(range(len(corners))),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
    return ids


def _open_context(width: int, height: int) -> Any:
    os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's own threads cost more than they save on frames this small.
    # PyTorch imports Triton when it first trains, and Triton's LLVM crashes a process that has loaded Mesa's.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    try:
        from mujoco.egl import GLContext

        context = GLContext(width, height)
        context.make_current()
    except (ImportError, AttributeError, RuntimeError) as error:  # PyOpenGL without libEGL raises AttributeError.
        advice = "sudo apt-get install libegl1 libgl1 libgl1-mesa-dri"
        raise Unavailable(f"the simulator cannot draw ({error}). Install Mesa's EGL: {advice}") from error
    return context
