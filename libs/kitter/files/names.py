"""Check a name or a remark that a person typed or scanned."""

from kitter.errors import BadInput

MAX_TEXT = 200


def check_text(what: str, text: str) -> None:
    if len(text) > MAX_TEXT or not text.isprintable():
        raise BadInput(f"the {what} must be one line of at most {MAX_TEXT} characters")
