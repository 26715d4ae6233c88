"""Find the verbs of an instruction. Many are parts too (screw, mount, cover); the words around them decide."""

from collections.abc import Sequence

from kitter.manuals import lexicon
from kitter.manuals.quantities import NUMBER_WORDS
from kitter.manuals.words import Token

_OPENERS = lexicon.MODALS | {"", ".", ":", ";", "!", "you", "we"}
_PROMPTS = _OPENERS | {"then", "now", "not", "first"}
_OBJECTS = lexicon.ARTICLES | lexicon.PRONOUNS | NUMBER_WORDS.keys()
_PUTTING = {"insert", "place", "screw", "tap", "press"}
_NOT_ADVERBS = {"assembly", "supply", "apply", "poly", "pully"}
_EDGE = Token("", "", 0, 0)


def verbs_of(tokens: Sequence[Token]) -> list[int]:
    padded = [_EDGE, *tokens, _EDGE]
    return [index for index in range(len(tokens)) if _is_verb(*padded[index : index + 3])]


def is_adverb(token: Token) -> bool:
    return token.plain.endswith("ly") and token.plain not in _NOT_ADVERBS


def _is_verb(before: Token, token: Token, after: Token) -> bool:
    if token.is_hyphenated and before.plain not in (*_OPENERS, "re") and after.plain not in lexicon.ARTICLES:
        return False  # "A press-fit bearing."
    follows = before.is_mark or before.plain in lexicon.JOINERS or is_adverb(before)
    is_noun = token.word in lexicon.PART_NOUNS or token.word in lexicon.FEATURES or lexicon.equipment_of([token.word])
    if token.plain not in lexicon.VERBS:
        has_object = after.plain in ("the", "a", "an", "it", "them")
        # A noun can open an order: "Hinge the lid."
        is_other = token.plain in lexicon.STOPS or is_adverb(token) or (is_noun and before is not _EDGE)
        return (follows or before.plain in _OPENERS) and has_object and token.plain.isalpha() and not is_other
    if after.plain in ("of", ",", "is", "are"):
        return False
    has_object = after.plain in _OBJECTS or after.plain[:1].isdigit()
    is_purpose = before.plain == "to" and token.plain in _PUTTING and after.plain not in lexicon.STOPS
    if before.plain in _PROMPTS or is_purpose:
        return has_object or token.plain not in lexicon.NEEDS_OBJECT
    return follows and (has_object or not is_noun)
