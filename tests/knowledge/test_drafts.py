"""Import, edit, compare and release drafts, with their pictures."""

import io

import pytest
from docx import Document
from PIL import Image

from kitter.errors import BadInput, NotFound, Refused
from kitter.example import gearbox
from kitter.knowledge import drafts
from kitter.knowledge.facts import ACCEPTED, proposal
from kitter.knowledge.graph import Graph, take_snapshot
from kitter.knowledge.opening import open_store
from kitter.manuals import job
from kitter.settings import Settings
from kitter.v1 import drafts_pb2 as pb
from kitter.v1.graph_pb2 import CompleteRecipeRequest, GetRecipeRequest, RestoreRequest
from kitter.v1.recipe_pb2 import Part, Recipe, Step
from kitter_graph.importer import Importer
from support.commands import kitter
from support.graphs import add, decide, release
from support.recipe_pages import BILL, MANUAL, picture


@pytest.fixture
def sqlite():
    with open_store(Settings()) as store:
        yield store


@pytest.fixture
def desk(sqlite):
    return Graph(sqlite)


def request_of(files, product="block", editor="ada"):
    request = pb.ImportRecipeRequest(product=product, editor=editor)
    for name, content in files.items():
        given = request.bills if name.startswith("bill") else request.manuals
        given.add(name=name, content=content.encode() if isinstance(content, str) else content)
    return request


def imported(store, files, product="block"):
    asked = drafts.import_job(store, request_of(files, product))
    drafts.keep_import(store, asked, job.run(asked))


def view(graph, product="gearbox", version=0):
    return graph.GetRecipeView(pb.GetRecipeViewRequest(product=product, version=version))


def step(graph, name, product="gearbox"):
    return next(each for each in view(graph, product).recipe.steps if each.id == name)


def changed(before, **fields):
    return type(before)(**{field.name: value for field, value in before.ListFields()} | fields)


def edit(graph, before, after, product="gearbox", **more):
    either = before or after
    kind = {"step": pb.StepEdit} if isinstance(either, Step) else {"part": pb.PartEdit}
    edits = {name: message(before=before, after=after) for name, message in kind.items()}
    return graph.EditDraft(pb.EditDraftRequest(product=product, editor="ada", **edits, **more))


def release_draft(graph, shown):
    named = {"revision": shown.revision, "newest_version": shown.newest_version}
    return graph.ReleaseDraft(pb.ReleaseDraftRequest(product=shown.recipe.product, **named)).version


def colour_of(graph, sha256):
    image = Image.open(io.BytesIO(graph.GetStepPicture(pb.GetStepPictureRequest(sha256=sha256)).jpeg))
    return image.size, tuple(round(channel / 255) for channel in image.getpixel((9, 9)))


def test_documents_become_a_release_whose_picture_outlasts_a_completion_and_a_backup(store, graph, tmp_path):
    imported(store, {"m.md": MANUAL, "bill.csv": BILL, "bearing.png": picture(size=(2560, 1000))})
    assert [(each.product, each.editor) for each in graph.ListRecipes(pb.ListRecipesRequest()).recipes] == [
        ("block", "ada"),
        ("gearbox", ""),
    ]
    assert release_draft(graph, view(graph, "block")) == 1
    assert not view(graph, "block").has_draft
    add(graph, proposal(link := ("block/place-housing", "uses_tool", "tool:hoist"), source="model:1", confidence=0.5))
    decide(graph, link, ACCEPTED)
    assert graph.CompleteRecipe(CompleteRecipeRequest(product="block")).after.version == 2
    with open_store(Settings(home=tmp_path / "other", neo4j_url=None)) as other:
        (restored := Graph(other)).Restore(RestoreRequest(snapshot=take_snapshot(graph)))
        second = restored.GetRecipe(GetRecipeRequest(product="block")).recipe.steps[1]
        assert colour_of(restored, second.picture_sha256) == ((1280, 500), (1, 0, 0))


def test_a_picture_inside_a_document_is_kept_and_a_link_never_leaves_the_upload(sqlite, desk, tmp_path):
    document, file = Document(), io.BytesIO()
    document.add_paragraph("Place the housing on the fixture.", style="List Number")
    document.add_picture(io.BytesIO(picture("blue")))
    document.add_paragraph("Press the ball bearing into the housing.", style="List Number")
    document.save(file)
    imported(sqlite, {"m.docx": file.getvalue(), "bill.csv": BILL})
    assert colour_of(desk, view(desk, "block").recipe.steps[0].picture_sha256)[1] == (0, 0, 1)

    (tmp_path / "private.png").write_bytes(picture())
    link = "../" * 12 + str(tmp_path / "private.png").lstrip("/")
    imported(sqlite, {"m.md": MANUAL.replace("pictures/bearing.png", link), "bill.csv": BILL}, "other")
    assert not any(each.picture_sha256 for each in view(desk, "other").recipe.steps)
    assert any("was not uploaded" in problem.message for problem in view(desk, "other").problems)


def test_revised_documents_keep_the_corrections_of_a_released_draft(sqlite, desk):
    imported(sqlite, {"m.md": MANUAL, "bill.csv": BILL, "bearing.png": picture()})
    first = step(desk, "place-housing", "block")
    edit(desk, first, changed(first, precautions=["Lift with both hands"]), "block")
    release_draft(desk, view(desk, "block"))
    with pytest.raises(BadInput, match="give the manual again too"):
        imported(sqlite, {"bill.csv": BILL})
    imported(sqlite, {"m.md": MANUAL + "4. Fit the cover.\n", "bill.csv": BILL + "Cover,1\n"})
    changes = desk.ListRecipeChanges(pb.ListRecipeChangesRequest(product="block", old_version=1)).changes
    assert [each.message.split(":")[0] for each in changes] == ["part 'cover' is new", "step 'fit-cover' is new"]
    assert view(desk, "block").recipe.steps[1].picture_sha256


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"bill.csv": "Name,Qty\nNut,many\n"}, r"^bill\.csv:2: "),
        ({"m.pdf": "no PDF"}, r"^m\.pdf: cannot be read"),
        ({"../m.md": MANUAL}, "is no file's name"),
        ({"r.yaml": "product: x\nparts: {}\nstep: []\n"}, r"^r\.yaml:"),
        ({"only.png": picture()}, "give a manual"),
        ({f"{n}.md": MANUAL for n in range(201)}, "at most 200 files"),
    ],
)
def test_bad_documents_are_refused_by_their_own_names(sqlite, files, words):
    with pytest.raises(BadInput, match=words):
        imported(sqlite, files)
    assert drafts.stored(sqlite, "block") is None


def test_an_import_never_replaces_edits(sqlite, desk):
    asked = drafts.import_job(sqlite, request_of({"m.md": MANUAL}, "gearbox"))
    edit(desk, None, Step(id="wipe", text="Wipe it"))
    with pytest.raises(Refused, match="while the documents were read"):
        drafts.keep_import(sqlite, asked, job.run(asked))
    with pytest.raises(BadInput, match="has a draft by ada"):
        imported(sqlite, {"m.md": MANUAL}, "gearbox")


async def test_an_import_that_outlasts_its_limit_is_ended(sqlite):
    with pytest.raises(BadInput, match="within the limit"):
        await Importer(limit_s=0.05).run(drafts.import_job(sqlite, request_of({"m.md": MANUAL})))


def test_two_editors_keep_each_others_fields_and_hear_of_a_clash(desk):
    seen = step(desk, "fit-gasket")
    edit(desk, seen, changed(seen, text="Hers"))
    assert not edit(desk, seen, changed(seen, seconds=0)).conflicts
    assert step(desk, "fit-gasket") == changed(seen, text="Hers", seconds=0)

    clash = edit(desk, seen, changed(seen, text="His"))
    assert "is now 'Hers'" in clash.conflicts[0]
    assert edit(desk, seen, None).conflicts
    edit(desk, None, Part(id="shim", name="Shim", quantity=1, supply=1))
    again = edit(desk, seen, changed(seen, text="His"), overruled_revision=clash.revision)
    assert again.conflicts
    assert step(desk, "fit-gasket").text == "Hers"
    edit(desk, seen, changed(seen, text="His"), overruled_revision=again.revision)
    assert step(desk, "fit-gasket") == changed(seen, text="His", seconds=0)

    edit(desk, step(desk, "fit-gasket"), None)
    assert "removed or renamed" in edit(desk, seen, changed(seen, text="Late")).conflicts[0]


def test_a_new_id_and_a_removal_are_carried_through_the_recipe(desk):
    gasket, part = step(desk, "fit-gasket"), view(desk).recipe.parts[1]
    edit(desk, gasket, changed(gasket, id="seal"))
    assert "seal" in step(desk, "fit-cover").after
    edit(desk, step(desk, "seal"), None)
    assert set(gasket.after) <= set(step(desk, "fit-cover").after)
    edit(desk, part, changed(part, id="bearing"))
    assert step(desk, "press-input-bearing").parts[0].part == "bearing"
    assert not any(problem.is_error for problem in view(desk).problems)
    edit(desk, view(desk).recipe.parts[1], None)
    assert not step(desk, "press-input-bearing").parts
    heading = pb.HeadingEdit(before=Recipe(family="gearbox"), after=Recipe(family="drive", tools=["rag"]))
    desk.EditDraft(pb.EditDraftRequest(product="gearbox", editor="ada", heading=heading))
    assert (view(desk).recipe.family, view(desk).recipe.tools) == ("drive", ["rag"])


@pytest.mark.parametrize(
    ("fields", "error", "words"),
    [
        ({"text": " "}, BadInput, "step 'fit-gasket': text: must not be empty"),
        ({"id": " fit-cover"}, BadInput, "'fit-cover' already"),
        ({"limits": [{"quantity": "torque", "min": 2, "max": 1, "count": 1}]}, BadInput, "no value is at least 2"),
        ({"picture": "p.png", "picture_sha256": "0" * 64}, NotFound, "no picture"),
    ],
)
def test_a_value_that_no_recipe_can_have_is_refused(desk, fields, error, words):
    with pytest.raises(error, match=words):
        edit(desk, seen := step(desk, "fit-gasket"), changed(seen, **fields))
    assert not view(desk).has_draft


def test_a_release_is_of_what_the_screen_showed_and_has_no_errors(desk):
    first = step(desk, "place-housing")
    edit(desk, first, cyclic := changed(first, after=["fit-cover"]))
    shown = view(desk)
    assert shown.problems[0].is_error
    with pytest.raises(BadInput, match="cycle"):
        release_draft(desk, shown)
    edit(desk, cyclic, changed(first, text="Put it down"))
    with pytest.raises(Refused, match="ada has changed"):
        release_draft(desk, shown)
    with pytest.raises(Refused, match="ada has changed"):
        desk.DiscardDraft(pb.DiscardDraftRequest(product="gearbox", revision=shown.revision))
    shown = view(desk)
    release(desk, gearbox().model_copy(update={"family": "drive"}))
    with pytest.raises(Refused, match="version 2"):
        release_draft(desk, shown)
    assert "version 2 was released after" in view(desk).problems[0].message
    assert release_draft(desk, view(desk)) == 3


def test_the_command_stores_pictures_and_an_exported_recipe_keeps_them(tmp_path):
    (tmp_path / "p.png").write_bytes(picture())
    steps = "[{id: a, text: A, parts: {}, picture: p.png}, {id: b, text: B, parts: {}, picture: gone.png}]"
    (file := tmp_path / "r.yaml").write_text(f"product: p\nparts: {{}}\nsteps: {steps}\n")
    assert "step 'b' is shown without its picture gone.png" in kitter("recipe", "release", file).stderr
    (tmp_path / "p.png").unlink()
    again = kitter("recipe", "release", file)
    assert "version 1" in again.stdout
    assert "step 'a'" not in again.stderr
    with open_store(Settings()) as store:
        graph = Graph(store)
        assert colour_of(graph, step(graph, "a", "p").picture_sha256)[1] == (1, 0, 0)
        with pytest.raises(BadInput, match="damaged"):
            graph.AddStepPicture(pb.AddStepPictureRequest(content=b"<svg onload='alert(1)'/>"))
