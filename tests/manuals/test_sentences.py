import pytest


@pytest.fixture
def counts(draft):
    """What the step takes of each of the bill's lines, in their order, and then of each part that it adds."""

    def counts(sentence, lines):
        recipe = draft(f"1. {sentence}", lines.replace("; ", "\n")).recipe
        (step,) = recipe.steps
        return [(step.parts or {}).get(part, 0) for part in recipe.parts]

    return counts


@pytest.mark.parametrize(
    ("sentence", "lines", "taken"),
    [
        ("Fit the bottom base plate.", "Base plate top,1; Base plate bottom,1", [0, 1]),
        ("Fit the baseplate.", "Base plate,1", [1]),
        ("Fit the cover gaskit.", "Cover gasket,1; Cover,1", [1, 0]),
        ("Fit bracket A to the frame.", "Bracket A,1; Bracket B,1; Frame,1", [1, 0, 1]),
        ("Fit the motor.", "Motor mount,1; Stepper motor,1", [0, 1]),
        ("Fit the mount for the motor.", "Motor mount,1; Fan mount,1; Motor,1", [1, 0, 0]),
        ("Fit the washer and lock nut.", "Washer,1; Lock nut,1", [1, 1]),
        ("Turn the knob with a hex driver.", "Knob,1; Motor driver,1", [1, 0]),
        ("Fit the pressure gauge.", "Pressure gauge,1", [1]),
        ("Place the shaft in the jig.", "Shaft,1; Drilling jig,1", [1, 0]),
        ("Fit the toothed wheel.", "Tooth wheel,1; Plain wheel,1", [1, 0]),
        ("Fit the fan duct.", "FanDuct.stl,1", [1]),
        ("Fit the hot end and the limit switch.", "Hotend,1; Microswitch,1", [1, 1]),
        ("Add the snap-in foot.", "Snap-in foot,1; Glued foot,1", [1, 0]),
        ("Plug in the cable.", "XLR (5 poles) cable,1", [1]),
        ("Fit the camera.", "Camera module,1; Radio module,1", [1, 0]),
        ("Fit the Teensy board.", "Teensy or similar,1", [1]),
        ("Fit the Jetson Nano.", "Jetson Nano fan,1; Jetson Nano Model B,1", [0, 1]),
        ("Press the gear onto the motor shaft.", "Gear,1; Steel shaft,1; Motor,1", [1, 0, 1]),
        ("Fit the stepper and a 625 bearing.", "NEMA 14,1; 625ZZ,1; 608ZZ,1", [1, 1, 0]),
        ("Fit the front and rear covers.", "Front cover,1; Rear cover,1; Top cover,1", [1, 1, 0]),
        ("Fit the arms.", "Arm left,1; Arm right,1", [1, 1]),
        ("Insert the rods.", "Threaded rod,1; Smooth rod,2", [0, 2]),
    ],
)
def test_a_sentence_finds_its_parts(counts, sentence, lines, taken):
    assert counts(sentence, lines) == taken


@pytest.mark.parametrize(
    ("sentence", "lines", "taken"),
    [
        ("Insert four M3 x 8 mm bolts.", "M3x8,4; M3x10,4", [4, 0]),
        ('Add two #6-32 x 1/2" screws.', '"#6-32x1/2"" screw",2; "#6-32x1/4"" screw",2', [2, 0]),
        ("Add three M4x8 SHCS.", "Button head screw M4x8,5; Socket head cap screw M4x8,5", [0, 3]),
        ("Add two M4x8 countersunk screws.", "M4x8 BHCS,5; M4x8 FHCS,5", [0, 2]),
        ("Add two M4x8 socket head cap screws.", "M4x8 screw,5", [2]),
        ("Add two M4x8 BHCS.", "M4x8 SHCS,5", [0, 2]),
        ("Add two M4x20 bolts.", "M4 screw 10 mm long,5; M4 screw 20 mm long,5", [0, 2]),
        ("Add two M3x8 and three M3x12 screws.", "M3x8 screw,5; M3x12 screw,5", [2, 3]),
        ("Add two M5 screws and two nuts.", "M5x10 screw,2; M3 nut,9; DIN 934 M5,9", [2, 0, 2]),
        ("Add a jam nut and a grub screw.", "Jamnut,2; Wing nut,2; Set screw,2; Wood screw,2", [1, 0, 1, 0]),
        ("Turn the lead screw.", "Leadscrew,1; M3x8 screw,4", [1, 0]),
    ],
)
def test_fasteners_are_told_apart_however_they_are_spelled(counts, sentence, lines, taken):
    assert counts(sentence, lines) == taken


@pytest.mark.parametrize(
    ("sentence", "lines", "taken"),
    [
        ("Insert the dowel pins.", "Dowel pin,3", [3]),
        ("Insert an [M3 nut]{qty: 3, cat: mech}.", "M3 nut,9", [3]),
        ("Fit the lever with one bolt and a washer on each side.", "Lever,1; Bolt,9; Washer,9", [1, 1, 2]),
        ("Pin the flap with a washer at either end.", "Flap,1; Washer,9", [1, 2]),
        ("Put a nut in each of the three slots and a foot at each corner.", "Nut,9; Foot,9", [3, 4]),
        ("Fix each leg with two bolts.", "Leg,3; Bolt,20", [3, 6]),
        ("Mount the fans with four screws each.", "Fan,2; Screw,20", [2, 8]),
        ("Mount two fans using 4 screws per fan.", "Fan,5; Screw,30", [2, 8]),
    ],
)
def test_a_count_holds_as_often_as_the_sentence_says(counts, sentence, lines, taken):
    assert counts(sentence, lines) == taken
