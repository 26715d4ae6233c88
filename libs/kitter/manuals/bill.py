"""Turn a bill of materials into the parts of one unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kitter.errors import BadInput, unknown_name
from kitter.manuals.bill_lines import BillLine, kind_of, listed_line, read_tables
from kitter.manuals.blocks import Note, Paragraph, Section, one_line, sections_of, slug, unused_id
from kitter.manuals.formats.choice import read_blocks
from kitter.manuals.quantities import MAX_COUNT, Quantity
from kitter.manuals.topics import topic_of
from kitter.manuals.words import size_words, words_of
from kitter.recipes.model import MAX_PARTS, Part

_VARIANT = re.compile(r"(?i)\b(version|variant|configuration|edition|option|rev(ision)?)\b")
_MOST_FAULTS_SHOWN = 20


@dataclass
class Bill:
    parts: dict[str, Part] = field(default_factory=dict)
    """By an id made from the name."""
    lines: dict[str, BillLine] = field(default_factory=dict)
    """Each part's first line."""
    equipment: list[BillLine] = field(default_factory=list)
    """Tools, and what is listed without a count."""
    notes: list[Note] = field(default_factory=list)


def read_bill(paths: Sequence[Path], variant: str | None = None) -> Bill:
    """Read one bill from one or more files. Of a bill with several builds, `variant` keeps one."""
    lines: list[BillLine] = []
    notes: list[Note] = []
    for path in dict.fromkeys(paths):
        sections = list(sections_of(read_blocks(path)))
        found = read_tables(sections)
        if found.faults:
            shown = [f"{fault.place}: {fault.message}" for fault in found.faults[:_MOST_FAULTS_SHOWN]]
            more = len(found.faults) - len(shown)
            raise BadInput("\n".join(shown) + (f"\nand {more} more rows" if more else ""))
        if not any(line.quantity for line in found.lines):
            found.lines += _listed_lines(sections)
        if not any(line.quantity for line in found.lines):
            raise BadInput(
                f"{path}: lists no parts with quantities; a bill needs a header with a column of names (such as Part "
                "or Description) and a column of quantities (such as Quantity or Qty), and rows under it"
            )
        lines += found.lines
        notes += found.notes
    bill = bill_of(lines, variant)
    if not bill.parts:
        raise BadInput(f"{paths[0]}: counts no parts; every line is an alternative, a tool or has no quantity above 0")
    return replace(bill, notes=notes + bill.notes)


def _listed_lines(sections: Sequence[Section]) -> Iterator[BillLine]:
    """The items of lists, with or without a count, and other short lines that have one."""
    for section in sections:
        topic = topic_of(section.titles[-1]) if section.titles else None
        for block in (block for block in section.blocks if isinstance(block, Paragraph)):
            is_item = (block.bulleted or block.numbered) and topic not in ("other", "preface", "alternatives", "safety")
            for text in block.text.split("\n"):
                line = listed_line(text, block.place, section.titles, kind_of(topic))
                is_counted = line.quantity and (block.depth or len(line.name) < 60)
                if is_counted or is_item:
                    yield line


def bill_of(lines: Sequence[BillLine], variant: str | None = None) -> Bill:
    """Lines for one part add up within a build. Alternatives, and the lines of other builds, do not."""
    bill = Bill()
    builds = _builds(lines, variant, bill.notes)
    groups: dict[tuple[str, str], list[BillLine]] = {}
    for line in lines:
        if line.is_alternative:
            bill.notes.append(
                Note("alternative", f"{one_line(line.name)!r} is an alternative, not counted", line.place)
            )
        elif line.quantity is None or line.quantity.number is None:
            bill.equipment.append(line if line.quantity is None else replace(line, kind="material"))
        elif not line.quantity.number:
            bill.notes.append(Note("zero_quantity", f"{one_line(line.name)!r} has a quantity of 0", line.place))
        elif not builds or _build_of(line) in (*builds, ""):
            groups.setdefault(_identity(line), []).append(line)
    if len(groups) > MAX_PARTS:
        raise BadInput(f"{lines[0].place.path}: more than the limit of {MAX_PARTS} different parts")
    _join_unnumbered(groups)
    names = [slug(group[0].name) for group in groups.values()]
    for name, group in zip(names, groups.values(), strict=True):
        _add_part(bill, group, builds, is_namesake=names.count(name) > 1)
    return bill


def _build_of(line: BillLine) -> str:
    titles = (title for title in reversed(line.titles) if _VARIANT.search(title))
    return one_line(re.sub(r":\w+:|:$", "", next(titles, "")))


def _builds(lines: Sequence[BillLine], variant: str | None, notes: list[Note]) -> list[str]:
    """The builds to list. A version that is named above every line is the document's, and no choice."""
    outer = set.intersection(*(set(line.titles) for line in lines)) if lines else set()
    own = (replace(line, titles=tuple(set(line.titles) - outer)) for line in lines if not line.is_alternative)
    chosen = [line for line in own if _build_of(line)]
    builds = list(dict.fromkeys(_build_of(line) for line in chosen))
    builds = builds if len(builds) > 1 else []
    if variant is not None:
        fitting = [build for build in builds if f"-{slug(variant)}-" in f"-{slug(build)}-"]
        if len(fitting) != 1:
            known = f"the bill has {', '.join(map(repr, builds))}" if builds else "the bill describes one build only"
            raise BadInput(f"--variant: {unknown_name('build', variant, [])}; {known}")
        return fitting
    if builds:
        message = f"the bill describes the builds {', '.join(map(repr, builds))}; all are listed; --variant keeps one"
        notes.append(Note("variants", message, chosen[0].place))
    return builds


def _identity(line: BillLine) -> tuple[str, str]:
    """The part number, or else the name with the sizes from its description; and the unit."""
    assert line.quantity
    if line.number:
        return f"#{line.number.casefold()}", line.quantity.unit
    signs = re.findall(r"[+\"#]|(?<!\w)-", line.name)
    return " ".join([*words_of(line.name), *signs, *size_words(line.description)]) or line.name, line.quantity.unit


def _join_unnumbered(groups: dict[tuple[str, str], list[BillLine]]) -> None:
    """A line that leaves out the part number belongs to the numbered part of its name, if there is only one."""
    numbered: dict[tuple[str, str], list[list[BillLine]]] = {}
    for group in groups.values():
        if group[0].number:
            numbered.setdefault(_identity(replace(group[0], number="")), []).append(group)
    for identity, namesakes in numbered.items():
        if len(namesakes) == 1:
            namesakes[0] += groups.pop(identity, [])


def _add_part(bill: Bill, group: Sequence[BillLine], builds: Sequence[str], *, is_namesake: bool) -> None:
    """A part whose quantity differs between builds is listed once for each quantity."""
    first = group[0]
    common = [line for line in group if _build_of(line) not in builds]
    by_total: dict[Quantity, tuple[list[str], list[BillLine]]] = {}
    for build in builds or [""]:
        own = [line for line in group if _build_of(line) == build and line not in common]
        # A build that lists a common part again states its whole need.
        if counted := own or common:
            quantities = [line.quantity for line in counted if line.quantity]
            total = replace(quantities[0], number=sum(each.number for each in quantities if each.number) or None)
            its_builds, its_lines = by_total.setdefault(total, ([], []))
            its_builds.append(build)
            its_lines += (line for line in counted if line not in its_lines)
    name = one_line(first.name)
    if is_namesake and size_words(first.description):
        name = one_line(f"{name} {first.description}")
    for index, (total, (its_builds, its_lines)) in enumerate(by_total.items()):
        if (total.number or 0) > MAX_COUNT:
            raise BadInput(f"{its_lines[-1].place}: the lines for {name!r} add up to more than {MAX_COUNT}")
        suffix = its_builds[0] if index else first.number if is_namesake and name == one_line(first.name) else ""
        part_id = unused_id("-".join(filter(None, [slug(name) or "part", slug(suffix)])), bill.parts)
        is_callout = re.fullmatch(r"[1-9]\d{0,2}(\.\d+)*[a-z]?|.*[, ].*", first.label)
        bill.lines[part_id] = its_lines[0]
        bill.parts[part_id] = Part(
            name=name or part_id,
            quantity=1 if total.unit else int(total.number or 1),
            supply="operator" if total.unit or first.kind != "part" else "robot",
            number=one_line(first.number or ("" if is_callout else first.label)) or None,
            amount=str(total) if total.unit else None,
            variants=tuple(its_builds) if len(its_builds) < len(builds) else (),
            sources=tuple(dict.fromkeys(line.place.source for line in its_lines)),
        )
