"""Find a manual's steps, and what it lists apart from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kitter.manuals.bill_lines import BillLine, kind_of, listed_line, read_tables
from kitter.manuals.blocks import Block, Heading, Note, Picture, Section, Table, one_line, sections_of
from kitter.manuals.passages import LIST_OF, LIST_ROLES, STEP_LABEL, Passage, Passages, passages_of
from kitter.manuals.sentences import is_instruction, is_precaution
from kitter.manuals.step_tables import read_steps
from kitter.manuals.topics import Topic, topic_of

_NUMBERED_TITLE = re.compile(r"\d+(?:\.\d+)*[.):]? +\w")
_AHEAD = re.compile(r"(?i)for (this|the next) step\b")
_CLOSING = re.compile(r"(?i)\W*(congrat|that['\u2019]s it|well done|enjoy)")


@dataclass
class Outline:
    steps: list[Passages] = field(default_factory=list)
    lines: list[BillLine] = field(default_factory=list)
    """The parts, tools and materials that it lists ahead of its steps."""
    notes: list[Note] = field(default_factory=list)


def outline_of(blocks: Sequence[Block]) -> Outline:
    """The steps are the rows of a table of steps; or else what is called `Step N`; or else found section by section."""
    sections = [section for section in sections_of(blocks) if section.blocks or section.headings]
    headings = [block for block in blocks if isinstance(block, Heading)]
    title = headings[0] if headings and all(each.level > headings[0].level for each in headings[1:]) else None
    topics = [_topic(section, title) for section in sections]
    wanted = [(section, topic) for section, topic in zip(sections, topics, strict=True) if topic != "other"]

    outline = Outline()
    reader = _StepReader(outline)
    is_numbered = False
    reader.is_labelled = _read_step_tables(sections, outline)
    if not reader.is_labelled:
        texts = [each.text for s, _ in wanted for each in (*s.headings[-1:], *s.blocks) if hasattr(each, "text")]
        reader.is_labelled = sum(bool(STEP_LABEL.match(text)) for text in texts) > 1
        is_numbered = any(_has_numbered_steps(list(passages_of(*each))) for each in wanted if each[1] != "safety")
    chapters = [each for each in wanted if each[0].headings not in ((), (title,)) and each[1] in ("assembly", None)]
    has_chapters = is_numbered or any(_is_told(list(passages_of(*each))) for each in chapters)
    for section, topic in zip(sections, topics, strict=True):
        is_preface = has_chapters and section.headings in ((), (title,))
        reader.read(section, topic, is_preface=is_preface and (is_numbered or not section.is_slide))
    reader.finish()

    lists = [section for section, topic in wanted if topic in ("parts", "tools", "materials")]
    tables = read_tables(lists)
    if not any(line.quantity and line.kind == "part" for line in tables.lines):
        tables = read_tables([reader.unread(section) for section, topic in wanted if topic != "safety"])
    # Beside a table of parts, a list of them only describes them.
    has_table = any(line.quantity and line.kind == "part" for line in tables.lines)
    outline.lines = [*tables.lines, *(line for line in outline.lines if line.kind != "part" or not has_table)]
    outline.notes += tables.faults
    return outline


def _topic(section: Section, title: Heading | None) -> Topic | None:
    """The document's own title says nothing of its sections."""
    if section.headings and STEP_LABEL.match(section.titles[-1]):
        outer = [topic_of(each.text) for each in section.headings[:-1] if each is not title]
        return "other" if "other" in outer else "assembly"
    topics = [topic_of(heading.text) for heading in section.headings if heading is not title]
    if {"other", "alternatives"} & {*topics} or topics[-1:] == ["preface"]:
        return "other"
    return next((topic for topic in reversed(topics) if topic and topic != "preface"), None)


def _read_step_tables(sections: Sequence[Section], outline: Outline) -> bool:
    for section in sections:
        for step in (step for rows in section.grids for step in read_steps(rows)):
            step.titles = section.titles
            if step.passages or step.id:
                outline.steps.append(step)
    return bool(outline.steps)


def _is_told(items: Sequence[object]) -> bool:
    return any(isinstance(each, Passage) and each.role == "text" and is_instruction(each.text) for each in items)


def _has_numbered_steps(items: Sequence[object]) -> bool:
    numbered = [item.text for item in items if isinstance(item, Passage) and item.is_numbered]
    return any(is_instruction(text) or len(text.split()) > 5 for text in numbered)


def _unplaced(passage: Passage) -> Note:
    return Note("unplaced_text", f"in no step: {one_line(passage.text)!r}", passage.place)


class _StepReader:
    """Goes through the sections once, and gives each passage and picture to a step."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.is_labelled = False
        self._read_tables: list[Table] = []
        self._has_opened = False
        self._step: Passages | None = None
        self._step_heading: Heading | None = None
        self._next = Passages()

    def read(self, section: Section, topic: Topic | None, *, is_preface: bool) -> None:
        items = list(passages_of(section, topic))
        heading = section.headings[-1] if section.headings else None
        has_list = not self.is_labelled and topic not in ("safety", "other") and _has_numbered_steps(items)
        is_inner = self._step_heading in section.headings[:-1] and (self.is_labelled or topic in LIST_ROLES)
        if not is_inner:
            self._step = self._step_heading = None
        has_steps = topic in ("assembly", None) and not is_preface and not self.is_labelled
        is_told = _is_told(items)
        if heading and topic == "assembly" and STEP_LABEL.match(heading.text) and (self.is_labelled or not has_list):
            self._open(section, Passage(heading.text, heading.place, "title"))
            self._step_heading = heading
        elif heading and has_steps and is_told and not has_list and _NUMBERED_TITLE.match(heading.text):
            self._open(section, Passage(heading.text.split(maxsplit=1)[1], heading.place, "title"))
            self._step_heading = heading
        # Where a section opens with a picture and ends with text, each picture belongs to the text after it.
        pictures_lead = bool(items) and isinstance(items[0], Picture) and not isinstance(items[-1], Picture)
        if section.is_slide and has_steps and not has_list and not self._step and (is_told or self.outline.steps):
            self._read_slide(section, items)
            return
        for index, item in enumerate(items):
            following = items[index + 1] if index + 1 < len(items) else None
            if isinstance(item, Picture):
                is_captioned = (
                    isinstance(following, Passage) and following.place == item.place and not item.place.is_page
                )
                leads = (pictures_lead or is_captioned) and following and self._opens(following, has_list, has_steps)
                if leads or (not self._step and section.is_slide):
                    self._next.pictures.append(item)
                elif self._step:
                    self._step.pictures.append(item)
            elif isinstance(item, Table):
                self._add_table(item, section)
            elif topic != "other" and self._opens(item, has_list, has_steps):
                self._open(section, item)
            else:
                self._add(item, section, topic, has_steps=has_steps or has_list, is_told=is_told)
        self._next.pictures.clear()

    def finish(self) -> None:
        """General warnings go to the first step, or if they come after the steps, to the last."""
        if self.outline.steps:
            self.outline.steps[-1 if self._has_opened else 0].passages += self._next.passages

    def unread(self, section: Section) -> Section:
        """Without the tables that belong to a step."""
        return replace(section, blocks=[block for block in section.blocks if block not in self._read_tables])

    def _read_slide(self, section: Section, items: Sequence[Passage | Picture | Table]) -> None:
        """All that stands on a slide is one step. Short texts are the labels of its picture."""
        passages = [item for item in items if isinstance(item, Passage)]
        told = [each for each in passages if each.role == "text" and len(each.text.split()) > 4]
        if told and not any(_CLOSING.match(each.text) for each in told):
            self._open(section, first := next((each for each in told if is_instruction(each.text)), told[0]))
            step = self.outline.steps[-1]
            step.passages += (each for each in passages if each is not first)
            step.pictures += (item for item in items if isinstance(item, Picture))
        else:
            self.outline.notes += (_unplaced(each) for each in passages)

    def _opens(self, item: object, has_list: bool, has_steps: bool) -> bool:
        if not isinstance(item, Passage) or item.role != "text" or self._step_heading:
            return False
        if self.is_labelled:
            return bool(STEP_LABEL.match(item.text))
        if has_list:
            return item.is_numbered or (has_steps and item.is_before_numbers and is_instruction(item.text))
        return has_steps and not item.is_nested and is_instruction(item.text)

    def _open(self, section: Section, first: Passage) -> None:
        self._step, self._next = self._next, Passages()
        self._step.passages.insert(0, first)
        self._step.titles = section.titles
        self.outline.steps.append(self._step)
        self._has_opened = True

    def _add(self, item: Passage, section: Section, topic: Topic | None, *, has_steps: bool, is_told: bool) -> None:
        is_listed = item.role in LIST_OF.values()
        is_warning = item.role == "safety" or (item.role == "text" and is_precaution(item.text))
        if _CLOSING.match(item.text):
            self._step = None
        elif has_steps and _AHEAD.match(item.text) and (not self._step or "next" in item.text[:20]):
            self._next.passages.append(item)
        elif self._step:
            self._step.passages.append(item)
        elif is_listed and (
            has_steps and is_told and (self.outline.steps or section.is_slide) and topic not in LIST_ROLES
        ):
            self._next.passages.append(item)
        elif is_listed and (topic in LIST_ROLES or not section.is_slide):
            line = listed_line(item.text, item.place, section.titles, kind_of(item.role))
            if topic != "other" or line.quantity or line.kind != "part":
                self.outline.lines.append(line)
        elif is_warning and topic != "other":
            self._next.passages.append(Passage(item.text, item.place, "safety"))
        elif item.role == "text" and topic in ("assembly", None) and (self.outline.steps or is_instruction(item.text)):
            self.outline.notes.append(_unplaced(item))

    def _add_table(self, table: Table, section: Section) -> None:
        """A table within a step lists what that step needs."""
        if self._step:
            for line in read_tables([Section(section.headings, [table])]).lines:
                count = (
                    f"{line.quantity} x " if line.quantity and line.quantity.number and not line.quantity.unit else ""
                )
                name = " ".join(line.name.split())
                self._step.passages.append(Passage(count + name, line.place, LIST_OF[line.kind]))
            self._read_tables.append(table)
