"""The truth of the simulated cell: where the arm and every part are, and what the robot has put down."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kitter.cell.file import Cell
from kitter.cell.places import Place
from kitter.simulation.items import Item, Shape
from kitter.simulation.physics import TICK_S, Body, Physics
from kitter.simulation.scatter import room_for, scatter
from kitter.simulation.snapshot import Person, Snapshot
from kitter.simulation.ur import Controller

_LIFTED_M = 0.015
_NARROW_M = 0.045


class Placement(NamedTuple):
    """The robot has carried something and let it go."""

    part: str
    place: str | None
    alone: bool
    """Whether nothing else lies in that place."""


class World:
    """Begins with full bins, an empty tray and an empty fixture."""

    def __init__(
        self,
        cell: Cell,
        seed: int,
        time_s: float,
        placed: Callable[[Placement], None],
        shapes: Mapping[str, Shape] | None = None,
    ) -> None:
        """`shapes` are those of the parts that are not the example's."""
        robot = cell.robot
        self.cell = cell
        self.time_s = time_s
        self.arm_moved_s = time_s
        self.controller = Controller(
            robot.kinematics, robot.home_rad, e_series=robot.model == "ur5e", serial=robot.serial or ""
        )
        self.installed: list[Item] = []
        self.phantoms: Sequence[Item] = ()
        """What the camera shows although it is not there, as with a reflection."""
        self.bins = {place.part: place for place in cell.places.values() if place.part}
        self._placed = placed
        self._random = np.random.default_rng(seed)
        self._shapes: list[Shape] = []
        bodies = []
        for part, place in self.bins.items():
            shape = (shapes or {}).get(part, Shape(part))._replace(cup=place.cup is not None)
            count = room_for(place, shape.size_m, _full(shape), shape.boxy)
            self._shapes += [shape] * count
            bodies += [
                Body(shape.size_m, place.cup.mass_kg if place.cup else shape.form.mass_kg, not shape.boxy)
            ] * count
        self._physics = Physics(robot, bodies, self._random)
        self._on_bench: set[int] = set()
        self._carried: int | None = None
        for part in self.bins:
            self.refill(part)

    def tick(self) -> None:
        self.time_s += TICK_S
        self._physics.obey(self.controller, self.time_s)
        if self.controller.moving:
            self.arm_moved_s = self.time_s
        self._watch_gripper()

    def snapshot(self, person: Person) -> Snapshot:
        items = [*map(self.item, self._on_bench), *self.installed, *self.phantoms]
        return Snapshot(self._physics.joints_rad.tolist(), self._physics.opening_m, items, person)

    def item(self, body: int) -> Item:
        return Item(self._shapes[body], self._physics.pose(body))

    def gripped(self) -> int | None:
        return self._physics.gripped()

    def lying_in(self, place: Place) -> list[int]:
        positions_m = ((body, self._physics.position_m(body)) for body in sorted(self._on_bench - {self._carried}))
        return [body for body, (x_m, y_m, _) in positions_m if place.contains(x_m, y_m)]

    def in_tray(self) -> dict[int, str]:
        """The slot of each body in the tray."""
        return {body: name for name, slot in self.cell.places_of("slot").items() for body in self.lying_in(slot)}

    def stock(self) -> Counter[str]:
        """How many parts of each kind are in its own bin, the tray or the gripper."""
        stock: Counter[str] = Counter()
        for part, place in self.bins.items():
            bodies = {*self.lying_in(place), *self._under_way()}
            stock[part] = self.parts_in_one(part) * sum(self._shapes[body].part == part for body in bodies)
        return stock

    def capacity(self, part: str) -> int:
        return self.parts_in_one(part) * sum(shape.part == part for shape in self._shapes)

    def parts_in_one(self, part: str) -> int:
        cup = self.bins[part].cup
        return cup.parts if cup else 1

    def tool_distance_m(self, x_m: float, y_m: float) -> float:
        tool_m = self.cell.robot.kinematics.tool_pose(self._physics.joints_rad)[:2, 3]
        return float(np.hypot(*(tool_m - (x_m, y_m))))

    def remove(self, body: int) -> None:
        self._on_bench.discard(body)
        self._physics.shelve(body)
        if body == self._carried:
            self._carried = None

    def refill(self, part: str) -> None:
        """Tidy the bin and fill it, but for the room that a return from the tray would need. Strays go back too."""
        place, under_way = self.bins[part], self._under_way()
        for body in set(self.lying_in(place)) - under_way:
            self.remove(body)
        own = [body for body, shape in enumerate(self._shapes) if shape.part == part]
        free, shape = [body for body in own if body not in under_way], self._shapes[own[0]]
        for body, spot in zip(free, scatter(place, shape.size_m, len(own), shape.boxy, self._random), strict=False):
            self._physics.put(body, *spot)
            self._on_bench.add(body)

    def _under_way(self) -> set[int]:
        return {body for body in (*self.in_tray(), self._carried, self.gripped()) if body is not None}

    def _watch_gripper(self) -> None:
        gripped = self.gripped() if self._physics.fingers_blocked else None
        if gripped is not None and self._physics.position_m(gripped)[2] > _LIFTED_M:
            self._carried = gripped
        if gripped is not None or self._carried is None:
            return
        x_m, y_m, z_m = self._physics.position_m(self._carried)
        if z_m < _LIFTED_M:
            part, self._carried = self._shapes[self._carried].part, None
            name = next((name for name, place in self.cell.places.items() if place.contains(x_m, y_m)), None)
            self._placed(Placement(part, name, name is not None and len(self.lying_in(self.cell.places[name])) == 1))


def _full(shape: Shape) -> int:
    """How many are in a full bin."""
    return 4 if shape.size_m[1] < _NARROW_M else 2
