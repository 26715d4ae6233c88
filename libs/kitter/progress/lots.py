"""Follow lots from the bins into a unit. Where two may have mixed, both are kept, so that a recall misses nothing."""

from collections.abc import Iterable

from kitter.progress.unit import Unit
from kitter.v1.events_pb2 import Bench, PartLot, Refilled

UNKNOWN_LOT = ""


def lots_in(bench: Bench, place: str) -> list[str]:
    """What a part taken from this bin or slot may be from."""
    holder = bench.tray.get(place) or bench.bin_lots.get(place)
    return list(holder.lots) if holder and holder.lots else [UNKNOWN_LOT]


def add_lots(bench: Bench, bin_name: str, lots: Iterable[str]) -> None:
    before = bench.bin_lots[bin_name].lots if bin_name in bench.bin_lots else [UNKNOWN_LOT]
    bench.bin_lots[bin_name].lots[:] = sorted({*before, *lots})


def forget_lots(bench: Bench, bin_name: str) -> None:
    bench.bin_lots[bin_name].ClearField("lots")


def refill(bench: Bench, refilled: Refilled) -> None:
    if refilled.only:
        forget_lots(bench, refilled.bin)
    add_lots(bench, refilled.bin, [refilled.lot])


def lots_of_step(unit: Unit, step: str) -> list[PartLot]:
    at_hand = unit.at_hand()
    return [
        PartLot(part=part, lot=lot)
        for part, count in unit.parts[step].items()
        for lot in sorted(unit.lots_at_hand[part] | ({UNKNOWN_LOT} if at_hand[part] < count else set()))
    ]
