"""Write a recipe's step from what its manual says."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kitter.manuals import lexicon
from kitter.manuals.blocks import slug, unused_id
from kitter.manuals.mentions import Mention, Statement, Told
from kitter.manuals.passages import STEP_LABEL
from kitter.manuals.vocabulary import Entry
from kitter.manuals.words import tokens_of
from kitter.recipes.model import MAX_TEXT, Doubt, Sentence, Step

SURE = 0.85
"""What is read with less confidence goes to review."""
_ID_WORDS = 4


def step_ids(steps: Sequence[Told]) -> list[str]:
    """A step is called by its first words, since numbers change from one revision to the next."""
    taken = {step.source.id for step in steps}
    ids = []
    for step in steps:
        ids.append(step.source.id or unused_id(_first_words(step.statements) or "step", taken))
        taken.add(ids[-1])
    return ids


def step_of(told: Told, step_id: str, before: Sequence[str], taken: Mapping[Entry, int]) -> Step:
    step, statements = told.source, told.statements
    used = [m for m in told.mentions if m.entry and (m.kind != "part" or m.entry in taken)]
    in_order = dict.fromkeys(mention.entry for mention in used if mention.entry and mention.entry in taken)
    actions = [action for each in statements for action in each.actions]
    # A step that installs something and names no part has a gap, as has the bare row of a step sheet.
    is_gap = not taken and (bool(step.id) or _main_verb(actions) in lexicon.INSTALLING)
    orders = [
        each.text for each in statements if each.role in ("title", "text") and (each.actions or not each.is_precaution)
    ]
    return Step(
        id=step_id,
        text=_fitted(_joined(orders or [each.text for each in statements]) or f"Step {step_id}"),
        after=tuple(before) if step.after is None else step.after,
        parts=None if is_gap else {entry.id: taken[entry] for entry in in_order},
        tools=_once(_name(mention) for mention in used if mention.kind == "tool"),
        materials=_once(_name(mention) for mention in used if mention.kind == "material"),
        operation=_operation(actions),
        standards=_once(_fitted(each.text) for each in statements if each.is_standard),
        precautions=_once(_fitted(each.text) for each in statements if each.is_precaution),
        seconds=step.seconds,
        sentences=tuple(_sentences(statements, used, taken)),
    )


def _main_verb(actions: Sequence[str]) -> str:
    telling = (verb for verb in actions if verb not in ("use", "hold", "let", *lexicon.OPERATIONS["pick"]))
    return next(telling, actions[0] if actions else "")


def _operation(actions: Sequence[str]) -> str | None:
    verb = _main_verb(actions)
    own = verb if verb in lexicon.ACTIONS - {"use"} else None
    return next((name for name, verbs in lexicon.OPERATIONS.items() if verb in verbs), own)


def _first_words(statements: Sequence[Statement]) -> str:
    for statement in sorted(
        statements, key=lambda each: not (each.role == "title" or each.actions or STEP_LABEL.match(each.text))
    ):
        label = STEP_LABEL.match(statement.text)
        words = [token.plain for token in tokens_of(statement.text[label.end() if label else 0 :]) if not token.is_mark]
        if not label and statement.role != "title" and (verb := _main_verb(statement.actions)):
            start = statement.text.lower().find(verb)
            objects = (each.phrase.words for each in statement.mentions if each.phrase.start > start)
            words = [verb, *next(objects, ())[1 - _ID_WORDS :]]
        if words := [word for word in words if word not in lexicon.STOPS and not word.isdigit()]:
            return slug(" ".join(words[:_ID_WORDS]))
    return ""


def _joined(sentences: Sequence[str]) -> str:
    ended = (each if each[-1] in ".!?:;," else f"{each}." for each in sentences[:-1])
    return " ".join([*ended, *sentences[-1:]])


def _fitted(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_TEXT else textwrap.wrap(text, MAX_TEXT - 1, max_lines=2)[0] + "\u2026"


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _name(mention: Mention) -> str:
    assert mention.entry
    return mention.entry.id if mention.kind == "part" else mention.entry.name


def _is_doubtful(mention: Mention, taken: Mapping[Entry, int]) -> bool:
    """That an unlisted thing is a part at all is asked once, at the step that takes it."""
    if mention.entry and not mention.entry.is_listed and taken.get(mention.entry) == 0:
        return False
    return mention.confidence < SURE or mention.extracted is not None


def _sentences(
    statements: Sequence[Statement], used: Sequence[Mention], taken: Mapping[Entry, int]
) -> Iterator[Sentence]:
    """A doubted name stands once in a step, where the evidence is best. Any other sentence would state it as sure."""
    best = {_name(mention): mention for mention in sorted(used, key=lambda mention: mention.confidence)}
    doubted = {name: mention for name, mention in best.items() if _is_doubtful(mention, taken)}
    for statement in statements:
        own = [mention for mention in statement.mentions if mention in used]
        own = [mention for mention in own if doubted.get(_name(mention), mention) is mention]
        doubts = [
            Doubt(
                name=_name(mention),
                wording=_fitted(mention.phrase.text),
                origin="aligned" if mention.entry and mention.entry.is_listed else "extracted",
                confidence=mention.confidence,
            )
            for mention in own
            if _name(mention) in doubted
        ]
        names = _once(map(_name, own))
        yield Sentence(text=_fitted(statement.text), source=statement.place.source, names=names, doubts=tuple(doubts))
