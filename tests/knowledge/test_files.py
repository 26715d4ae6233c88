import csv
import io

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import OWL, RDFS

from kitter.errors import BadInput
from kitter.knowledge.facts import link_of
from kitter.knowledge.ontology import Ontology, OntologyFile
from kitter.knowledge.tables import read_table, write_csv, write_tsv
from kitter.knowledge.turtle import RELATION, TYPE, read_turtle, write_turtle
from support.graphs import stated

ONTOLOGY = Ontology(OntologyFile())
CLEAN = [("007", "has_part", "1E3", "", ""), ("NO", "picks", "Nut, M6", "step", "component")]
NAMES = st.text(" =+-@'\",;|%#/:<>\\aé0", min_size=1, max_size=6).map(str.strip).filter(bool)


def rows(facts):
    return [(*link_of(fact.triple), fact.head_type, fact.tail_type) for fact in facts]


def read(folder, text, warn=pytest.fail):
    (folder / "f.csv").write_bytes(text.encode())
    return rows(read_table(folder / "f.csv", "file:f.csv", warn))


def written(write, *arguments):
    write(*arguments, text := io.StringIO())
    return text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "007\thas_part\t1E3\nNO\tpicks\tNut, M6\tstep\tcomponent",
        '007, has_part, 1E3\n\nNO, picks, "Nut, M6", step, component\n',
        "\ufeff007;has_part;1E3;;;\r\n;;;;;\r\nNO;picks;Nut, M6;step;component;\r\n",
        "Facts, as of May\n\nHEAD;Relation;Tail;Head type;tailType\n007;has_part;1E3\nNO;picks;Nut, M6;step;component",
        "x|object|object type|predicate|subject|subject type\n.|1E3||has_part|007|\n|Nut, M6|component|picks|NO|step",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_facts(tmp_path, text):
    assert read(tmp_path, text) == CLEAN


def test_a_title_above_bare_rows_is_skipped_aloud(tmp_path):
    warnings = []
    assert read(tmp_path, "Our facts,,\n007,has_part,1E3\n", warnings.append) == CLEAN[:1]
    assert "f.csv:1: taken for a title" in warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,c\n\na,b\n", ":3: expected head, relation, tail"),
        ("a,b,c\na,b,Nut, M6\n", ":2: expected head, relation, tail, but found 4"),
        ("a,b,c\na,,c\n", ":2: the relation is empty"),
        ("a b c\nd e f\n", ":1: expected head"),
        ('a,b,c\na,b,"c\n', ":2: cannot be read as a table"),
        ("head,relation,tail,tail\n", ":1: the column 'tail' is there twice"),
        ("head,relation,tail,confidence\na,b,c,high\n", ":2: the confidence 'high'"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, text, cause):
    with pytest.raises(BadInput, match=f"f.csv{cause}"):
        read(tmp_path, text)


@given(st.lists(st.tuples(NAMES, NAMES, NAMES, NAMES | st.just(""), st.just("")), min_size=1, max_size=3))
def test_any_name_survives_a_table_and_is_no_formula(tmp_path_factory, wanted):
    for write, separator in ((write_tsv, "\t"), (write_csv, ",")):
        text = written(write, [stated(*row) for row in wanted])
        assert read(tmp_path_factory.getbasetemp(), text) == wanted
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


@settings(max_examples=20)
@given(st.sets(st.tuples(NAMES, NAMES, NAMES), min_size=1, max_size=5))
def test_any_name_survives_turtle(tmp_path_factory, links):
    file = tmp_path_factory.getbasetemp() / "f.ttl"
    file.write_text(written(write_turtle, [stated(*link) for link in links], ONTOLOGY))
    assert {row[:3] for row in rows(read_turtle(file, "file:f.ttl", ONTOLOGY))} == links


def test_turtle_holds_the_ontology_as_owl():
    graph = rdflib.Graph().parse(data=written(write_turtle, [stated(*CLEAN[1])], ONTOLOGY), format="turtle")
    assert (TYPE.tool, RDFS.subClassOf, TYPE.resource) in graph
    assert graph.value(RELATION.uses_tool, RDFS.range) == TYPE.tool
    assert list(graph.items(graph.value(graph.value(RELATION.picks, RDFS.domain), OWL.unionOf))) == [
        TYPE.process,
        TYPE.agent,
    ]


def test_turtle_from_elsewhere_is_read_by_its_short_names(tmp_path):
    file = tmp_path / "f.ttl"
    file.write_text(
        """@prefix : <http://example.org/plant#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        :Product a owl:Class ; <http://www.w3.org/2000/01/rdf-schema#label> "Product" .
        :pump a :Component, :Product, owl:NamedIndividual ; :hasPart :seal ; :code "007" .
        :seal :near <http://example.org/zoo/seal> ."""
    )
    assert rows(read_turtle(file, "file:f.ttl", ONTOLOGY)) == [
        ("pump", "code", "007", "Product", ""),
        ("pump", "hasPart", "http://example.org/plant#seal", "Product", ""),
        ("http://example.org/plant#seal", "near", "http://example.org/zoo/seal", "", ""),
    ]
    for text, cause in [
        ("\n<a> <b> .", ":2: not valid Turtle"),
        ('<a> <b> "c', "not valid"),
        ("<a> <b> [] .", "blank"),
    ]:
        file.write_text(text)
        with pytest.raises(BadInput, match=cause):
            list(read_turtle(file, "file:f.ttl", ONTOLOGY))
