"""`kitter parts teach`, `detect` and `evaluate`, on drawn photos of rods and two kinds of disc that look the same."""

import json
import math

import cv2
import numpy as np
import pytest

from kitter.errors import BadInput
from kitter.vision.teaching.coco import read_pictures
from support.commands import kitter, kitter_json

NAMES = ("rod", "disc", "twin", "grain")


def photo(random):
    """With each part's name, centre, angle and upright box."""
    image, parts = cv2.resize(random.integers(60, 90, (6, 8, 3), np.uint8), (480, 360)), []
    for centre in np.mgrid[60:480:120, 60:360:120].reshape(2, -1).T + random.integers(-20, 20, (12, 2)):
        name, angle_rad = random.choice(NAMES[:3]), random.uniform(0, math.pi)
        half = np.round(30 * (name == "rod") * np.array([math.cos(angle_rad), math.sin(angle_rad)])).astype(int)
        width = 14 if name == "rod" else 34
        cv2.line(image, centre - half, centre + half, (220, 220, 220) if name == "rod" else (60, 160, 220), width)
        reach = np.abs(half) + width / 2
        parts.append((str(name), centre, angle_rad, [*(centre - reach + 0.5), *(2 * reach)]))
    return image, parts


def write_photos(folder, count, seed=0):
    random, coco = np.random.default_rng(seed), {"images": [], "annotations": []}
    coco["categories"] = [{"id": number, "name": name} for number, name in enumerate(NAMES)]
    folder.mkdir(exist_ok=True)
    for number in range(count):
        image, parts = photo(random)
        cv2.imwrite(str(folder / f"{number}.png"), image)
        coco["images"].append({"id": number, "file_name": f"{number}.png", "width": 480, "height": 360})
        coco["annotations"] += [
            {"image_id": number, "category_id": NAMES.index(name), "bbox": box} for name, *_, box in parts
        ]
    (folder / "annotations.json").write_text(json.dumps(coco))
    return coco


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    write_photos(folder / "photos", 8)
    return folder / "model", kitter_json(
        "parts", "teach", folder / "photos", "--out", folder / "model", "--effort", 0.3
    )


def detect(model, *images, code=0):
    return [
        json.loads(line) for line in kitter("parts", "detect", model, *images, "--json", code=code).stdout.splitlines()
    ]


def test_teaching_names_the_parts_that_it_cannot_tell_apart(taught):
    assert taught[1]["parts"] == ["disc", "rod", "twin"]
    (problem,) = taught[1]["problems"]
    assert problem.startswith("cannot tell 'disc' from 'twin'")


@pytest.mark.parametrize("zoom", [1, 2.5])
def test_parts_are_found_in_the_pictures_own_pixels(zoom, taught, tmp_path):
    image, parts = photo(np.random.default_rng(9))
    cv2.imwrite(str(tmp_path / "new.png"), cv2.resize(image, None, fx=zoom, fy=zoom))
    (line,) = detect(taught[0], tmp_path / "new.png", "--draw", tmp_path / "drawn")
    assert (line["image"], len(line["parts"])) == (str(tmp_path / "new.png"), len(parts))
    for name, centre, angle_rad, _ in parts:
        (found,) = (row for row in line["parts"] if math.dist((row["x"], row["y"]), zoom * centre) < 4 * zoom)
        assert (found["part"] == "rod") == (name == "rod") == found["sure"]
        if name == "rod":
            assert abs(math.remainder(math.radians(found["angle_deg"]) - angle_rad, math.pi)) < 0.15
    assert cv2.imread(str(tmp_path / "drawn" / "new.parts.jpg")).shape[1] == 480 * zoom


def test_an_untaught_thing_is_never_sure_and_a_broken_picture_stops_no_other(taught, tmp_path):
    image = np.full((360, 480, 3), 75, np.uint8)
    cv2.drawMarker(image, (120, 100), (220, 220, 220), cv2.MARKER_CROSS, 50, 10)
    cv2.line(image, (300, 200), (350, 230), (40, 40, 230), 14)
    cv2.imwrite(str(tmp_path / "others.png"), image)
    cv2.imwrite(str(tmp_path / "dot.png"), image[:1, :1])
    (tmp_path / "broken.png").write_bytes(b"\x89PNG")
    broken, others, dot = detect(taught[0], *(tmp_path / f"{name}.png" for name in ("broken", "others", "dot")), code=2)
    assert "not a picture" in broken["error"]
    assert not any(row["sure"] for row in others["parts"] + dot["parts"])


def test_evaluate_scores_labelled_photos(taught, tmp_path):
    coco = write_photos(tmp_path, 2, seed=5)
    rods = sum(annotation["category_id"] == 0 for annotation in coco["annotations"])
    figures = kitter_json("parts", "evaluate", taught[0], tmp_path)
    assert figures["sure_is_right"] == {"right": rods, "of": rods}
    assert figures["label_is_sure"] == {"right": rods, "of": 24}


def test_a_box_gives_the_angle_of_what_it_holds(tmp_path):
    write_photos(tmp_path, 1)
    (picture,) = read_pictures(tmp_path, {"rod": 0.004})
    for label, (name, _, angle_rad, _) in zip(picture.labels, photo(np.random.default_rng(0))[1], strict=True):
        assert (label.look.symmetry, label.look.height_m) == ((2, 0.004) if name == "rod" else (0, None))
        assert name != "rod" or abs(math.remainder(label.box.angle_rad - angle_rad, math.pi)) < 0.15


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda coco: coco.pop("categories"), "categories: Field required"),
        (lambda coco: coco["annotations"].clear(), "labels 0 kinds of part"),
        (lambda coco: coco["annotations"][1].update(bbox=[1, 2, 3]), r"annotations\[1\]\.bbox"),
        (lambda coco: coco["annotations"][1].update(bbox=[0.1, 0.2, 0.05, 0.05]), r"annotations\[1\].*in pixels"),
        (lambda coco: coco["annotations"][2].update(category_id=9), r"annotations\[2\]: no category has the id 9"),
        (lambda coco: coco["images"][0].update(file_name="gone.png"), r"gone\.png: No such file"),
        (lambda coco: coco["images"][0].update(width=360, height=480), r"0\.png: is 480 by 360 pixels"),
    ],
)
def test_bad_labels_are_refused_with_their_place(spoil, cause, tmp_path):
    spoil(coco := write_photos(tmp_path, 1))
    (tmp_path / "annotations.json").write_text(json.dumps(coco))
    with pytest.raises(BadInput, match=cause):
        read_pictures(tmp_path, {})


def test_a_tiny_rare_part_is_reported_however_short_the_training(tmp_path):
    coco = write_photos(tmp_path, 1)
    coco["annotations"].append({"image_id": 0, "category_id": 3, "bbox": [5, 5, 4, 4]})
    coco["images"][0]["file_name"] = r"C:\labels\0.png"
    (tmp_path / "annotations.json").write_text(json.dumps(coco), encoding="utf-8-sig")
    report = kitter("parts", "teach", tmp_path, "--out", tmp_path / "model", "--effort", 0.02).stdout
    assert "'grain' is too few pixels across" in report
    assert "'grain' is labelled only once" in report
