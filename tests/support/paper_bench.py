"""A cell in memory: the real `apply` and `decide`, with the camera, the robot and the operator played by the test."""

from collections import Counter

from kitter.progress import RULES, State, apply, decide
from kitter.progress.decide import waits_for_time
from kitter.progress.view import progress_of
from kitter.progress.words import check_word, place_value
from kitter.recipes.model import Recipe
from kitter.recipes.wire import to_message
from kitter.v1 import events_pb2 as pb
from kitter.v1 import moves_pb2, observations_pb2

SLOTS = ["slot-1", "slot-2", "slot-3"]


def recipe_of(*steps, by_operator=(), spare=None, **more):
    """Each step is (id, parts, after) or (id, parts, after, evidence), and `more` has further keys by its id.

    The bill lists what they use, and `spare`."""
    used = sum((Counter(step[1] or {}) for step in steps), Counter(spare))
    parts = {
        part: {"name": part, "quantity": count, "supply": "operator" if part in by_operator else "robot"}
        for part, count in used.items()
    }
    written = [
        {"id": name, "text": name, "parts": uses, "after": after, "evidence": rest[0] if rest else "fixture"}
        | more.get(name, {})
        for name, uses, after, *rest in steps
    ]
    return Recipe.model_validate({"product": "thing", "parts": parts, "steps": written})


class PaperBench:
    def __init__(self, *, instant_robot=True):
        self.state = State()
        self.log = []
        self.tray = {}
        self.fixture = Counter()
        self.bins = {}
        self.hidden = set()
        self.instant_robot = instant_robot
        self.now_s = 100.0
        self.publish(robot_resumed=moves_pb2.RobotResumed(epoch="epoch-1"))

    def start(self, recipe, cups=None, serial="U1", on_fixture=(), tasks=None, **fields):
        self.fixture = Counter(on_fixture)
        self.look()
        parts = [name for name, part in recipe.parts.items() if part.supply == "robot"]
        parts += [*self.tray.values(), *(first.part for first in fields.get("following", ()))]
        sourcing = {
            name: pb.Sourcing(
                bin=f"bin-{name}", parts_per_delivery=(cups or {}).get(name, 1), task=(tasks or {}).get(name)
            )
            for name in parts
        }
        places = {"slots": SLOTS, "fixture": ["fixture"], "bench": self.state.bench.to_message(), "sourcing": sourcing}
        fields.setdefault("rules", RULES)
        self.publish(unit_started=pb.UnitStarted(serial=serial, recipe=to_message(recipe), **places, **fields))
        return self

    def publish(self, **kind):
        self._settle(pb.Event(**kind))
        if self.instant_robot and self.state.bench.request_id:
            self.deliver()

    def _settle(self, event):
        self._append(event)
        while decision := decide(self.state):
            self._append(decision)

    def _append(self, event):
        self.now_s += 0.01
        event.position, event.time_s = len(self.log) + 1, self.now_s
        event.id = event.id or f"event-{event.position}"
        event.wall_time.FromSeconds(1_800_000_000 + event.position)
        self.log.append(event)
        apply(self.state, event)

    def observed(self):
        held = {slot: {self.tray[slot]: 1} if slot in self.tray else {} for slot in SLOTS}
        held |= {"fixture": +self.fixture} | {f"bin-{part}": {part: count} for part, count in self.bins.items()}
        views = {
            place: observations_pb2.PlaceView()
            if place in self.hidden
            else observations_pb2.PlaceView(visible=True, counts=counts)
            for place, counts in held.items()
        }
        return observations_pb2.Observed(places=views, frame_time_s=self.now_s)

    def look(self):
        self.publish(observed=self.observed())

    def wait(self, seconds):
        self.now_s += seconds
        if waits_for_time(self.state):
            self.publish(ticked=pb.Ticked())

    def deliver(self):
        request = self.state.bench.request
        if request.purpose == pb.PURPOSE_RETURN:
            assert self.tray.pop(request.source) == request.part
        else:
            assert request.target not in self.tray
            self.tray[request.target] = request.part
        released_at_s = self.now_s - 0.005
        self._settle(pb.Event(observed=self.observed()))
        self.end(moves_pb2.OUTCOME_DELIVERED, released_at_s=released_at_s)

    def end(self, outcome, **fields):
        self.publish(move_ended=moves_pb2.MoveEnded(request_id=self.state.bench.request_id, outcome=outcome, **fields))

    def take(self, part):
        del self.tray[next(slot for slot, held in self.tray.items() if held == part)]
        self.look()

    def install(self, **parts):
        self.fixture.update(parts)
        self.look()

    def say(self, **action):
        acted = pb.OperatorActed(serial=self.state.unit.serial, **action)
        check_word(self.state, acted)
        self.publish(operator_acted=acted)

    def measure(self, value, quantity="torque", unit="Nm"):
        self.publish(measured=place_value(self.state, pb.Measured(quantity=quantity, value=value, unit=unit)))

    def events(self, kind):
        return [getattr(event, kind) for event in self.log if event.HasField(kind)]

    @property
    def done(self):
        return list(self.state.unit.completed) if self.state.unit else "finished"

    @property
    def progress(self):
        return progress_of(self.state, settled=True)

    @property
    def withheld(self):
        return [(each.cause, each.reason.next_step) for each in self.progress.withheld]
