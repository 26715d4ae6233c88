import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.manuals.bill import read_bill


def quantities(path, **options):
    return {part.name: part.quantity for part in read_bill([path], **options).parts.values()}


@pytest.mark.parametrize(
    "text",
    [
        "Part,Qty\nBracket,2\nM3 nut,8\n",
        "\ufeffPART;QUANTITY\r\nBracket;2x\r\n;\r\nM3 nut;8 pcs\r\n",
        "Pump, rev C\n\nAmount\tComponent\tPrice\n2\tBracket\t1.20\n8\tM3 nut\t0.05\n10\tTotal\t2.80\n",
        "Part,Qty\nBracket,2\nM3 nut,5\nm3 nuts,3\nSubtotal,10\n",
        "Part,Qty\nBracket,2\n\nFasteners\nCount,Name\n8,M3 nut\n\nAlternatives\nName,Qty\nM3 lock nut,8\n",
        "Frame,,,Fasteners,\nPart,Qty,,Part,Qty\nBracket,2,,M3 nut,4\n,,,M3 nut,4\nTotal,2,,Total,8\n",
        "Item,Ref,Qty,Item,Ref,Qty\nBracket,S1,2,M3 nut,B4,8\n",
        "Part,Qty,Notes\nBracket,2,\nSteel bracket,2,alternative to line 1\nM3 nut,8,\n",
        "Part,Qty / pack,Qty / device\nBracket,10,2\nM3 nut,100,8\n",
        "Part,Qty\nBracket,approx. 2\nM3 nut,8 nuts\n",
        "Component,Unit price,Units\nBracket,$1,2\nM3 nut,$2,8\n",
    ],
)
def test_a_bill_reads_the_same_however_it_is_laid_out(write, text):
    assert quantities(write("bill.csv", text)) == {"Bracket": 2, "M3 nut": 8}


@pytest.mark.parametrize(
    "text",
    [
        "| Qty | Part |\n|--|--|\n| 2 | [Bracket](b.stl) |\n| 8x | **M3 nut** |\n| 10 | **Total** |\n",
        "| Part | Qty |\n|--|--|\n| **Arm** | |\n| Bracket | 2 |\n| **Wrist** | |\n| M3 nut | 8 |\n",
        "# Parts\n- 2 x Bracket\n- M3 nut (8)\n",
    ],
)
def test_a_markdown_bill_is_a_table_or_a_list(write, text):
    assert quantities(write("bill.md", text)) == {"Bracket": 2, "M3 nut": 8}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Nut,many", "'many' is not a count"),
        ("Nut,", "has no quantity"),
        ("Nut,-2", "'-2' is not a count"),
        ("Nut,1.5", "not a whole number"),
        ('Nut,"1,000"', "may mean 1000 or 1"),
        ("Nut,4,2", "more cells than the header"),
    ],
)
def test_an_error_names_its_true_row(write, row, cause):
    path = write("bill.csv", f'Title\n\nPart,Qty\n"Two\nlines",1\n\n{row}\n')
    with pytest.raises(BadInput, match=f"bill.csv:7: .*{cause}"):
        read_bill([path])


@pytest.mark.parametrize(("text", "cause"), [("Nut,4\n", "needs a header"), ("Part,Qty\nNut,0\n", "counts no parts")])
def test_a_bill_without_parts_is_refused(write, text, cause):
    with pytest.raises(BadInput, match=cause):
        read_bill([write("bill.csv", text)])


def test_names_and_numbers_stay_text(write):
    bill = read_bill([write("bill.csv", "Part number,Name,Qty\n007,NO,1\n1E3,=SUM(A1),2\n7,NO,3\n")])
    found = [(part.number, part.name, part.quantity) for part in bill.parts.values()]
    assert found == [("007", "NO", 1), ("1E3", "=SUM(A1)", 2), ("7", "NO", 3)]


def test_a_thread_under_item_is_no_part_number(write):
    path = write("bill.csv", "Item,Description,Qty\nM4,Nut,2\nM4,Washer,4\nM4x10,Screw,6\n")
    assert quantities(path) == {"M4 Nut": 2, "M4 Washer": 4, "M4x10 Screw": 6}


def test_a_thread_in_any_column_tells_namesakes_apart(write):
    path = write("bill.csv", "Part,Type,Qty\nScrew,M4x8,4\nScrew,M4x16,2\n")
    assert quantities(path) == {"Screw M4x8": 4, "Screw M4x16": 2}


def test_a_tool_or_a_material_needs_no_quantity(write):
    bill = read_bill([write("bill.csv", "Part,Qty\nHub,2\nHex key set,\nBearing grease,\n")])
    assert [(line.name, line.kind) for line in bill.equipment] == [
        ("Hex key set", "tool"),
        ("Bearing grease", "material"),
    ]


def test_sizes_that_differ_never_add_up(write):
    path = write("bill.csv", "Part,Qty\nM3x10 screw,2\nM3x12 screw,4\nM3 x 10 mm screws,1\n")
    assert quantities(path) == {"M3x10 screw": 3, "M3x12 screw": 4}


def test_what_is_measured_is_one_part_that_the_operator_brings(write):
    (cable,) = read_bill([write("bill.csv", "Name;Qty;Unit\nCable;0,4;m\n")]).parts.values()
    assert (cable.quantity, cable.amount, cable.supply) == (1, "0.4 m", "operator")


def test_the_builds_of_one_bill_do_not_add_up(write):
    table = "\n| Part | Qty |\n|--|--|\n"
    path = write(
        "bill.md",
        f"# Common{table}| Frame | 1 |\n\n# Small version{table}| Motor | 2 |\n\n# Large version{table}| Motor | 4 |\n",
    )
    assert [part.quantity for part in read_bill([path]).parts.values()] == [1, 2, 4]
    assert quantities(path, variant="large") == {"Frame": 1, "Motor": 4}
    with pytest.raises(BadInput, match="the bill has 'Small version', 'Large version'"):
        read_bill([path], "huge")


def test_a_workbook_gives_every_visible_sheet_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    sheets = {"Frame": [7, "Bracket", 2.0], "Small parts": ["1E3", "Pin", "4x"], "Old": [9, "Strut", 1]}
    for title, line in sheets.items():
        sheet = book.create_sheet(title)
        for row in (["Pump"], [], ["Part no", "Name", "Quantity"], line):
            sheet.append(row)
    book["Frame"]["A4"].number_format = "000"
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "bill.xlsx")
    assert [(part.number, part.quantity) for part in read_bill([path]).parts.values()] == [("007", 2), ("1E3", 4)]

    book["Frame"]["C4"] = "lots"
    book.save(path)
    with pytest.raises(BadInput, match="Frame row 4: 'Bracket'"):
        read_bill([path])


@given(
    lines=st.lists(
        st.tuples(st.sampled_from(["Shaft", "Pin, 4 mm", 'Wheel 4"', "NO", "007"]), st.integers(1, 99)), min_size=1
    ),
    separator=st.sampled_from(",;\t"),
    form=st.sampled_from(["{}", "{}x", "{} pcs", " {} ", "{}.0"]),
    title=st.booleans(),
)
def test_lines_add_up_under_any_way_of_saving(tmp_path_factory, lines, separator, form, title):
    text = io.StringIO()
    rows = [["Bill of materials"], []] * title + [["NAME", "qty"], *([name, form.format(n)] for name, n in lines)]
    csv.writer(text, delimiter=separator).writerows(rows)
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_text(text.getvalue(), encoding="utf-8-sig", newline="")
    assert quantities(path) == {name: sum(n for other, n in lines if other == name) for name, _ in lines}
