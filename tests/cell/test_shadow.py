import pytest

from kitter.builds.files import read_builds
from kitter.errors import BadInput
from support.commands import kitter_json

HEADER = "build,product,operator,start,end,action,step,parts,outcome\n"


def log_of(*orders):
    rows = (
        f"b{build},toy,ann,{start}.5,{start + 1},install,{part},{part},correct\n"
        for build, order in enumerate(orders)
        for start, part in enumerate(order)
    )
    return HEADER + "".join(rows)


def test_shadow_learns_only_from_earlier_builds(tmp_path):
    (tmp_path / "builds.csv").write_text(log_of("fedcbaa", "fedcba", "fedcba"))
    (tmp_path / "kits.csv").write_text("product,part\n" + "".join(f"toy,{part}\n" for part in "abcdefg"))
    result = kitter_json("shadow", tmp_path / "builds.csv", "--kits", tmp_path / "kits.csv")
    # The first build meets the kit's order: a, b and c wait in the tray, and only its last part is the first guess.
    assert (result["steps"], result["first_guess"], result["in_tray"]) == (18, 13 / 18, 15 / 18)
    without_kits = kitter_json("shadow", tmp_path / "builds.csv")
    assert (without_kits["first_guess"], without_kits["in_tray"]) == (12 / 18, 12 / 18)


def test_a_log_as_a_spreadsheet_saves_it_reads_the_same(tmp_path):
    clean, saved = tmp_path / "clean.csv", tmp_path / "saved.csv"
    clean.write_text(log_of("abc", "cab"))
    text = log_of("abc", "cab").upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;\r\n")
    saved.write_bytes(f"\ufeffLine 4, week 12\r\n\r\n{text}".encode())
    assert repr(read_builds(saved)).lower() == repr(read_builds(clean)).lower()  # Builds and steps keep their case.
    assert read_builds(saved)[1].rows[0].parts == ("c",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("build,product\n1,toy\n", "missing: parts"),
        (HEADER, "has no rows"),
        (log_of("ab").replace("1.5", "soon"), r"csv:3: 'start' must be a number of seconds, not 'soon'"),
        (log_of("ab") + "b0,car,ann,9,9,install,x,x,correct\n", "csv:4: the build 'b0' began as the product 'toy'"),
    ],
)
def test_a_faulty_log_is_refused_with_the_place(tmp_path, text, cause):
    (tmp_path / "builds.csv").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_builds(tmp_path / "builds.csv")
