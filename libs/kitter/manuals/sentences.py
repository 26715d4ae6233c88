"""Split text into sentences, and tell instructions, precautions and standards apart."""

import re

from kitter.manuals import lexicon
from kitter.manuals.verbs import verbs_of
from kitter.manuals.words import tokens_of

_END = re.compile(r"(?<=[.!?])(?<!\b[eE]\.g\.)(?<!\bi\.e\.)(?<!\b[Ff]ig\.)(?<!\b[Nn]o\.)(?<!pprox\.)\s+(?=[^a-z])|\n")
WARNING = re.compile(
    r"(?i)\W*(warning|caution|danger|attention|important|notice|safety|precautions?)\b\W*?[:!.\u2013-]"
)
REMARK = re.compile(r"(?i)\W*(note|tip|hint|info|alternative|figure \d+|fig\. ?\d+)\b ?[:.]")
_PRECAUTION = re.compile(
    r"(?i)(^|[,;:-] |\b(and|but|please) )(do not|don['\u2019]t|never|avoid|wear|beware|mind the)\b|"
    r"^\W*(warning|caution)\b|"
    r"\b(be careful|take care|with care|careful not|must not|risk|hazard\w*|injur\w+|(can|may|"
    r"will) (burn|damage|crack))\b|\u26a0"
)
_VALUE = (
    r"\d+(?:[.,]\d+)? ?(?:mm|\xb5m|\xb0 ?[CF]?|deg\w*|N|kN|bar|psi|V|m?A|ohms?|rpm|ml|g|s|seconds|min\w*|h|hours)\b"
)
_STANDARD = re.compile(
    r"\d ?(?:c?N[ .\xb7\u22c5-]?m|(?:in|ft)[ .\xb7-]?lbf?s?|lbf?[ .\xb7-]?(?:in|ft))\b|\xb1|\+/-|"
    r"(?i:\b(?:per|to|with)) (?:ISO|DIN|EN|IPC|IEC|ASME|ANSI|MIL|J-STD)[ -]|"
    rf"(?i:\b(?:at least|at most|within|between|(?:more|less) than|exceed|max\w*\.?|min\w*\.?)\b[^.]{{0,25}}?{_VALUE})|"
    r"(?i:\b(?:make sure|ensure|ensuring|making sure|(?:verify|check|confirm|test) (?:that|if|whether)|should|must)\b)"
)
_PASSIVE = re.compile(
    r"(?i)\b(?:is|are|be)(?: then| now| next| first| \w+ly)? (\w+?)(?:ed|d) (?:in|into|on|onto|to|with)\b"
)
_DESCRIBED = re.compile(
    r"(?i)\b(?:go(?:es)?|(?:is|are|be) (?:put|set|laid|stuck)) "
    r"(?:in|into|on|onto|over|through|between|to the \w+side)\b"
)
_URGED = re.compile(r"(?i)\b(?:want|going|time|have|need) to (\w+) (?:the|an?|\d+)\b")


def sentences_of(text: str) -> list[str]:
    return [sentence.strip() for sentence in _END.split(text) if any(map(str.isalnum, sentence))]


def is_precaution(sentence: str) -> bool:
    return bool(_PRECAUTION.search(sentence))


def is_standard(sentence: str) -> bool:
    return bool(_STANDARD.search(sentence))


def actions_of(sentence: str) -> list[str]:
    """The verbs by which `sentence` tells its reader to do something."""
    tokens = tokens_of(sentence)
    told: list[str] = []
    for index in verbs_of(tokens):
        before = [token.plain for token in tokens[max(index - 2, 0) : index]]
        is_purpose = before[-1:] == ["to"] and before[0] != "need" and not told
        is_denied = before[-1:] in (["not"], ["don't"], ["never"])
        is_known = tokens[index].plain in lexicon.ACTIONS
        is_new = (
            index == 0 and tokens[0].plain not in lexicon.VERBS and not tokens[0].plain.endswith(("ing", "s", "ed"))
        )
        if (is_known or is_new) and not is_purpose and not is_denied:
            told.append(tokens[index].plain)
    for passive in _PASSIVE.finditer(sentence):
        stem = passive[1].lower()
        told += (verb for verb in (stem, f"{stem}e", stem[:-1]) if verb in lexicon.INSTALLING)
    told += (verb for verb in _URGED.findall(sentence) if verb in lexicon.INSTALLING and verb not in told)
    return ["place"] if not told and _DESCRIBED.search(sentence) else told


def is_instruction(text: str) -> bool:
    if WARNING.match(text) or REMARK.match(text):
        return False
    return any(actions_of(each) for each in sentences_of(text) if not re.match(r"(?i)make sure|ensure", each))
