"""Say what a table's column holds, from its header."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_QUANTITY = r"(?:qty|qnty|quantity|quantities|count|menge|anzahl|stuckzahl|quantite|qte|cantidad|quantita|aantal|数量)"
_EACH = r"(?:per )?(?:unit|device|assembly|assy|product|robot|kit|set|board|build|machine|each|ea|pcs|pieces|used)"
_NUMBER = r"(?:no|nr|num|number|id|code|#)"

# The first pattern that fits gives the role.
_ROLES = {
    "quantity": rf"(?:(?:item|part|unit|bom|req|required) )?{_QUANTITY}(?: (?:req|reqd|req d|required|needed))?"
    rf"(?: {_EACH})?(?: per)?|no off|(?:no|number) (?:req|required|needed|of parts|of pieces)|# (?:required|needed)",
    "other_quantity": rf"amount(?: needed| required)?|pcs|pieces|units|stk|stuck|needed|how many|"
    rf"(?:\w+ )?{_QUANTITY}(?: .*)?",
    "number": rf"(?:(?:mfg|mfr|manufacturer|supplier|vendor|our|internal) )?(?:part|article|stock|drawing|material|"
    rf"catalog|order) {_NUMBER}|p n|pn|mpn|sku|partno|artikelnummer|teilenummer|art nr",
    "step": rf"(?:step|task|operation|op|activity)(?: {_NUMBER})?|seq|sequence",
    "label": rf"(?:(?:item|line|ref|find|tool|supplies|ppe|bom) )?{_NUMBER}|pos|position|ref|references?|designators?",
    "after": r"after|(?:immediate )?predecessors?|depends on|dependencies|prerequisites?|preceded by|follows",
    "seconds": r"seconds|secs?|(?:(?:task|cycle|standard|std) )?(?:time|duration)(?: in)?(?: (?:s|secs?|seconds))?",
    "minutes": r"minutes|mins?|(?:(?:task|cycle|standard|std) )?(?:time|duration)(?: in)? (?:mins?|minutes)",
    "instruction": r"text|(?:work )?instructions?|action|procedure|what to do|(?:step|task|"
    r"operation) (?:name|description)",
    "tool": r"tools?(?: (?:name|required|needed|used))?|equipment|tooling",
    "supply": r"consumables?|supplies|auxiliary materials?",
    "name": r"(?:parts?|items?|components?|products?|articles?)(?: (?:name|used|required|needed))?|name|"
    r"(?:print |stl )?file ?(?:name)?|bezeichnung|benennung|bauteil|teil|artikel|nom|piece|pieza|nombre|名称",
    "description": r"(?:(?:part|item|component|material) )?(?:description|desc)|designation|beschreibung|descripcion",
    "size": r"size|dimensions?|specs?|specifications?|value|thread|length",
    "unit": r"unit|uom|u m|unit of measure|einheit",
    "category": r"category|class|group|section|variant|version",
    "level": r"(?:bom )?level|lvl",
    "precaution": r"precautions?|cautions?|warnings?|safety|hazards?",
    "standard": r"standards?|torque(?: n ?m)?|check|quality check|acceptance(?: criteria)?",
    "remark": r"notes?|comments?|remarks?|status|options?",
    "commercial": r".*\b(?:price|cost|total|link|url|buy|source|supplier|vendor|manufacturer|mass|weight|image|"
    r"picture|photo|colou?r)\b.*",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_ORDERED = re.compile(r"\b(?:pkg|pack|package|bag|box|order|ordered|stock|min|minimum|price|cost|spare)\b")


@lru_cache(maxsize=4096)
def role_of(header: str) -> str | None:
    if len(header) > 60:
        return None
    plain = "".join(each for each in unicodedata.normalize("NFKD", header) if not unicodedata.combining(each))
    words = " ".join(re.findall(r"[^\W_]+|#", plain.casefold()))
    role = next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(words)), None)
    return "commercial" if role == "other_quantity" and _ORDERED.search(words) else role


def known_headers(cells: Sequence[str]) -> int:
    """How many of a row's cells could be headers."""
    return sum(role_of(cell) is not None for cell in cells)
