"""Which role may make which call."""

from collections.abc import Iterable

from kitter.access.identity import MACHINE_ROLES, PERSON_ROLES

_EVERYONE = (*MACHINE_ROLES, *PERSON_ROLES)
_STATION = ("console", "station", "simulator")
"""Those who stand at the cell and can see the arm. The simulator is the operator of a simulated cell."""
_OPERATORS = (*_STATION, "operator", "engineer", "admin")
_ENGINEERS = ("console", "engineer", "admin")

_READING = ("Get", "List", "Watch", "Export", "Rank", "Judge")
_CALLERS = {
    "ConsoleService/GetLink": ("station", "admin"),  # The link opens the page that starts the arm.
    "ArchiveService/ExportBackup": ("engineer", "admin"),
    "GraphService/AddOrders": (*_ENGINEERS, "simulator"),
    "GraphService/ApproveTask": (*_STATION, *_ENGINEERS, "state"),
    "GraphService/Backup": (*_ENGINEERS, "archive"),
    "MotionService/Stop": _EVERYONE,
    "StateService/EraseOperator": _ENGINEERS,
    "TransferService/Transfer": _EVERYONE,
}
_WRITERS = {
    "MotionService": _STATION,
    "PerceptionService": (*_STATION, *_ENGINEERS),
    "StateService": _OPERATORS,
    "GraphService": (*_ENGINEERS, "state", "transfer"),
}


def callers_of(method: str) -> tuple[str, ...]:
    """The roles that may call `method`, such as `/kitter.v1.MotionService/Resume`."""
    call = method.removeprefix("/kitter.v1.")
    service, _, name = call.partition("/")
    if call in _CALLERS:
        return _CALLERS[call]
    if name.startswith(_READING) or method.startswith("/grpc.reflection."):
        return _EVERYONE
    return _WRITERS.get(service, _ENGINEERS)


def may_call(method: str, roles: Iterable[str]) -> bool:
    return not set(callers_of(method)).isdisjoint(roles)


def who_may(method: str) -> str:
    """For a person at the console whom `method` has refused."""
    callers = callers_of(method)
    if "engineer" in callers:
        return f"only an engineer{' or an operator' * ('operator' in callers)} may do this"
    return "this can only be done at the cell's own screen, from where the arm can be seen"
