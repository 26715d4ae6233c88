"""A small pump's documents, and ways to import them."""

import pytest

from kitter.manuals.draft import draft_of

BILL = """\
Item,Part No.,Description,Qty
1,40-1001,"BODY, PUMP",1
2,40-1002,End cover,1
3,40-1020,Bush 12x14,4
4,40-1150,Cover gasket,1
5,90-0625,Socket head screw M6 x 25,6
6,90-0616,Socket head screw M6 x 16,2
7,40-1900,Nameplate,1
"""

MANUAL = """\
# Gear pump

## Tools

- Torque wrench
- Arbor press
- Rubber mallet

## Assembly

1. Press two bushes into the pump body using the arbor press.

   ![](pictures/first%20bushes.jpg)
2. Press the remaining two bushes into the end cover.
3. Coat the gasket with grease and lay it on the body. Do not fold the gasket.
4. Secure the end cover with six M6x25 screws. Tighten them to 10 Nm with a torque wrench.
5. Attach the nameplate with 2 M6x16 screws.
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return write


@pytest.fixture
def bill(write):
    return write("bill.csv", BILL)


@pytest.fixture
def manual(write):
    return write("manual.md", MANUAL)


@pytest.fixture
def draft(write):
    """Import a manual's text, with the rows of a bill if there are any."""

    def draft(text, rows=None, name="other.md", **options):
        bills = [write("other.csv", f"Name,Qty\n{rows}\n")] if rows else []
        return draft_of([write(name, text)], bills, product="thing", **options)

    return draft
