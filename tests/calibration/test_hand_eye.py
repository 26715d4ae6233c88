import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import RigidTransform, Rotation

from kitter.calibration.hand_eye import calibrate
from kitter.calibration.pairs import Pairs
from kitter.errors import BadInput
from support.commands import kitter, kitter_json

HEADER = [f"{thing}_{axis}" for thing in ("gripper", "target") for axis in ("x", "y", "z", "qx", "qy", "qz", "qw")]


def poses(random, count, spread_m, spread_rad):
    turns = Rotation.from_rotvec(random.normal(size=(count, 3)) * spread_rad)
    return RigidTransform.from_components(random.normal(size=(count, 3)) * spread_m, turns)


def measured(mounting, seed=0, count=24, outliers=(), swing_rad=0.4, noise=1):
    """Returns the pairs and the true camera."""
    random = np.random.default_rng(seed)
    camera, target, middle = (poses(random, 1, 0.3, 2)[0] for _ in range(3))
    gripper = middle * poses(random, count, 0.1, swing_rad)
    mount = gripper if mounting == "wrist" else gripper.inv()
    wrong = np.isin(np.arange(count), outliers)[:, None]
    errors = poses(random, count, np.where(wrong, 0.1, 0.0005 * noise), np.where(wrong, 0.5, 0.005 * noise))
    return Pairs(gripper, (mount * camera).inv() * target * errors), camera


def table_of(pairs):
    both = (pairs.base_tform_gripper, pairs.camera_tform_target)
    values = np.hstack([part for each in both for part in (each.translation, each.rotation.as_quat())])
    return "\n".join(",".join(row) for row in (HEADER, *([f"{value:.9f}" for value in row] for row in values)))


@settings(max_examples=8)
@given(st.sampled_from(["wrist", "fixed"]), st.integers(0, 10_000), st.sets(st.integers(0, 23), max_size=7))
def test_the_camera_is_found_and_exactly_the_outliers_are_rejected(mounting, seed, outliers):
    pairs, camera = measured(mounting, seed, outliers=sorted(outliers))
    found = calibrate(pairs, mounting)
    assert found.rejected == sorted(outliers)
    assert found.mount_tform_camera.translation_m == pytest.approx(camera.translation, abs=0.004)
    assert Rotation.from_quat(found.mount_tform_camera.quaternion_xyzw).approx_equal(camera.rotation, atol=0.01)
    assert 0.5 < found.error_mm < 1.6


def test_exact_pairs_give_the_exact_camera():
    pairs, camera = measured("wrist", count=6, noise=0)
    found = calibrate(pairs, "wrist")
    assert (found.rejected, found.error_mm < 1e-3) == ([], True)
    assert found.mount_tform_camera.translation_m == pytest.approx(camera.translation, abs=1e-6)


@pytest.mark.parametrize("mounting", ["wrist", "fixed"])
@pytest.mark.parametrize("swing_rad", [0, 0.02, [0, 0, 1]])
def test_poses_that_cannot_determine_the_answer_are_refused(mounting, swing_rad):
    with pytest.raises(BadInput, match="cannot determine"):
        calibrate(measured(mounting, swing_rad=swing_rad)[0], mounting)


@pytest.mark.parametrize("swing_rad", [0.1, 0.5])
def test_the_wrong_mounting_is_refused_and_the_right_one_named(swing_rad):
    with pytest.raises(BadInput, match=r"do not fit a wrist camera.* do fit a fixed camera"):
        calibrate(measured("fixed", swing_rad=swing_rad)[0], "wrist")


def test_rows_that_are_out_of_step_are_refused():
    pairs, _ = measured("fixed")
    with pytest.raises(BadInput, match="same moment"):
        calibrate(Pairs(pairs.base_tform_gripper[1:], pairs.camera_tform_target[:-1]), "fixed")


def test_the_command_reads_a_file_as_a_spreadsheet_saves_it(tmp_path):
    pairs, camera = measured("fixed", outliers=[5])
    clean, saved = tmp_path / "clean.csv", tmp_path / "saved.csv"
    clean.write_text(table_of(pairs))
    saved.write_text("\ufeffCell 4\n\n" + table_of(pairs).upper().replace(",", ";").replace(".", ","))
    found = kitter_json("calibrate", clean, "--camera", "fixed")
    assert (found["rejected"], found["translation_m"]) == ([5], pytest.approx(camera.translation, abs=0.004))
    assert kitter_json("calibrate", saved, "--camera", "fixed") == found


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("612,-40,261,0,0,0,1,0,0,1,0,0,0,1", "csv:2: the gripper is 667 m away; give positions in metres"),
        ("0,0,1,0,0,0,1,0,0,1,0,0,90,0", "csv:2: the target's quaternion has the length 90"),
        ("0,0,1,0,0,0,1,0,0,nan,0,0,0,1", "csv:2: 'target_z' must be a number"),
        ("0,0,1,0,0,0,1,0,0,1,0,0,0,1", "calibration needs at least 6"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, row, cause):
    (tmp_path / "pairs.csv").write_text(f"{','.join(HEADER)}\n{row}\n")
    assert cause in kitter("calibrate", tmp_path / "pairs.csv", "--camera", "wrist", code=2).stderr
