import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.manuals.draft import draft_of


@pytest.mark.parametrize(
    "text",
    [
        "step,seconds,after\n1,6,\n2,2.5,1\n007,5,1 2\n",
        "\ufeffLine 4\r\n\r\nSTEP;Seconds;After\r\n1;6 s;-\r\n;;\r\n2;2,5;1\r\n007;5;1, 2\r\nTotal;13,5;\r\n",
        "Predecessors\tTask\tTime\n\t1\t0:06\n1.0\t2\t2.5\n\tFinal assembly\t\n1;2\t007\t5\n\tPrinted on Monday\t\n",
    ],
)
def test_a_step_sheet_reads_the_same_however_it_is_saved(draft, text):
    steps = draft(text, name="sheet.csv").recipe.steps
    found = [(step.id, step.seconds, step.after, step.parts) for step in steps]
    assert found == [("1", 6, (), None), ("2", 2.5, ("1",), None), ("007", 5, ("1", "2"), None)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,6,\n\n2,2,3", "sheet.csv:4: step '2' comes after an unknown step '3'"),
        ("1,6,2\n2,2,1", "the steps form a cycle"),
        ("1,6,\n1,2,", "sheet.csv:3: repeated step '1'"),
        ("1,soon,", "sheet.csv:2: the time 'soon'"),
        ("1,6,\n2,2,\n3,1,1,2", "sheet.csv:4: more cells than the header"),
        (",6,", "sheet.csv:2: the column 'step' is empty"),
    ],
)
def test_a_faulty_sheet_is_refused_at_its_row(draft, rows, message):
    with pytest.raises(BadInput, match=message):
        draft(f"step,seconds,after\n{rows}\n", name="sheet.csv")


def test_a_sheet_may_give_text_parts_and_tools(draft):
    text = 'step,text,parts,tools,after\nlay,Lay it,Frame,,\nfix,Fix the feet,"4 x Foot, 4 x M5 nut",Spanner,lay\n'
    _, fix = draft(text, "Frame,1\nRubber foot,4\nM5 nut,8", name="sheet.csv").recipe.steps
    assert (fix.text, fix.parts, fix.tools) == ("Fix the feet", {"rubber-foot": 4, "m5-nut": 4}, ("Spanner",))


@given(st.data())
def test_any_precedence_graph_keeps_exactly_its_edges(tmp_path_factory, data):
    steps = [str(number) for number in range(1, data.draw(st.integers(2, 15)))]
    edges = {step: data.draw(st.sets(st.sampled_from(steps[:n]))) if n else set() for n, step in enumerate(steps)}
    rows = data.draw(st.permutations([f"{step},3,{' '.join(sorted(after))}\n" for step, after in edges.items()]))
    path = tmp_path_factory.getbasetemp() / "graph.csv"
    path.write_text("".join(["step,seconds,after\n", *rows]))
    assert {step.id: set(step.after) for step in draft_of([path], product="line").recipe.steps} == edges
