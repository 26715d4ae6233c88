"""The English of assembly manuals: the words that import knows without being told."""

import re
from collections.abc import Sequence
from typing import Literal


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> list[frozenset[str]]:
    return [_words(group) for group in text.split(",")]


DETERMINERS = _words("the these those this that your our its their each every both all any some no")
INDEFINITE = _words("a an another")
PRONOUNS = _words("it them they you we one everything")
JOINERS = _words("and or but so then to not also now first next finally please just never always again")
MODALS = _words("can cannot could may might must shall should will would do don't does doesn't")
MEANS = _words("with using use")
PREPOSITIONS = _words(
    """about above across after against along around as at before behind below beneath between by down during for from
    in inside into like near of off on onto out outside over past per through thru together toward towards under
    underneath until up upon via within without"""
)
OTHER_STOPS = _words(
    """are aren't be been being has have had having is isn't was were because if once since than there though unless
    when where whether which while who here how what too very well only still sure shown see need needs needed way"""
)
ARTICLES = DETERMINERS | INDEFINITE
STOPS = (ARTICLES | JOINERS | MODALS | MEANS | PREPOSITIONS | OTHER_STOPS | PRONOUNS) - {"one"}
FILLERS = _words(
    """remaining other same new last second third fourth previous entire whole assembled prepared finished supplied
    provided included required correct appropriate corresponding matching respective spare more additional extra
    following existing defined special clean excess leftover little bit few ea pcs pc piece x off printed 3d optional
    smallest largest biggest shortest longest"""
)

OPERATIONS = {
    "place": _words("place put lay set position rest load stack lower hang locate"),
    "press": _words("press push seat drive pop"),
    "insert": _words("insert slide feed route pass plug drop slip"),
    "fit": _words(
        """fit attach mount install add assemble connect join snap clip close hook couple build wrap loop affix mate
        sandwich nest"""
    ),
    "screw": _words("screw bolt fasten secure fix thread rivet"),
    "tighten": _words("tighten torque"),
    "apply": _words("apply coat grease lubricate oil glue epoxy superglue seal spread spray smear stick"),
    "wipe": _words("wipe clean degrease"),
    "measure": _words("measure check verify inspect test gauge confirm calibrate"),
    "fill": _words("fill pour"),
    "tap": _words("tap hammer nail"),
    "pick": _words("pick take get grab"),
}
"""A step's operation is that of its first verb, under the name that it has here."""
INSTALLING = frozenset().union(
    *(OPERATIONS[each] for each in ("place", "press", "insert", "fit", "screw", "tap", "pick"))
)
ACTIONS = frozenset().union(*OPERATIONS.values()) | _words(
    """adjust align bend break center centre clamp cover crimp cure cut deburr disconnect drill engage file flip fold
    heat hold label let lift line locate lock loosen mark match melt move open orient pack peel power prepare print pull
    punch ream reattach recheck reconnect reinstall retighten release remove repeat replace roll rotate run sand snip
    solder spin splice squeeze start straighten stretch strip tape tension tie tilt tin trim tuck turn twist unscrew use
    weld wind wire"""
)
NEEDS_OBJECT = _words("center centre file heat label line power tape tension wire")
"""More often a part of a name than a verb, as in `Center pulley`."""
VERBS = ACTIONS | _words("allow avoid ensure handle keep leave make note read refer touch wait wear prevent damage")

FASTENERS = _words("bolt circlip dowel helicoil nail nut rivet screw setscrew standoff stud washer")
HARDWARE = FASTENERS | _words("bearing bush bushing insert magnet spacer")
"""Often called after where they go, as `the motor screws` are."""
DEVICES = _words("bearing board controller led module motor sensor servo")
"""What a model's name may stand for: `the WS2812B LED`."""
PART_NOUNS = FASTENERS | _words(
    """actuator adapter amplifier antenna arm armrest axle backrest baffle ball band bar barrel base baseplate battery
    beam bearing bellows belt bezel blade block board body boot bowl box brace bracket brake bumper bush bushing button
    buzzer cable cage cam camera cap capacitor card carriage carrier cartridge case casing caster castor cell chain
    chassis clamp clip clutch codewheel coil collar column connector controller converter coupler coupling cover cowl
    cradle crank crossbar cushion cylinder damper diaphragm diode disc disk display door drawer driver drum duct elbow
    enclosure encoder endstop extrusion fan ferrule filter finger fitting flange foot fork frame fuse gasket gear
    gearbox gland grille grip gripper grommet guard guide handle harness header heater heatsink hinge holder hood hook
    horn hose hotend housing hub idler impeller insert jack jaw key knob label lamp latch leadscrew led leg lens lever
    lid liner link magnet manifold membrane microphone microswitch module motor mount nameplate nipple nozzle o-ring pad
    panel pawl pcb pedal peg pin pinion pipe piston plate plug plunger post potentiometer prop propeller pulley pump
    rack rail receiver regulator relay resistor retainer rim ring rod roller rotor screen seal seat sensor servo shaft
    shelf shell shield shim shroud sleeve slider socket solenoid spacer speaker spindle spool spring sprocket stator
    stem stepper strap strut switch tank tensioner terminal thermistor tie tire transformer transistor tray tube tyre
    valve wheel window wire yoke"""
)
FEATURES = _words(
    """angle area arrow assembly bore boss center centre channel clearance contact corner cutout diagram diameter
    direction edge end face figure flat gap groove half hand head height hole image insulation interface joint keyway
    layer lead length line lip location lug mark material notch opening orientation part pattern photo picture place
    pocket point port position pressure process profile recess rest section shoulder side size slot spot step surface
    tab tension thread time tip tooth torque turn unit version width"""
)
"""What a part has, or a manual speaks of, and no bill lists."""
COLOURS = _words("black blue green grey gray orange purple red white yellow")
POSITIONS = _words("top bottom left right front rear back upper lower inner outer")
NO_PARTS = FEATURES | POSITIONS | _words("amount care couple drop finger force kit link order pair set stack tool work")
"""What a sentence may seem to install, and is a part only if a list has it."""
EXCLUSIVE = [
    _groups(choices)
    for choices in (
        *("top upper, bottom lower", "left, right", "front, rear back", "inner, outer", "input, output"),
        *("male, female", "long, short", "large big, small", "red, black", "socket, button, flat countersunk, pan"),
    )
]
"""A thing is one of each at most: a top plate is no bottom plate, and a button head no socket head."""

SAME = _groups(
    """screw bolt, motor servo, motor stepper, bush bushing, caster castor, disc disk, tire tyre, coupler coupling,
    adapter adaptor, bottom lower, top upper, rear back, center centre, allen hex, wrench spanner, prop propeller,
    switch microswitch, large big, flat countersunk, lock locking nyloc nylock, threadlocker threadlock loctite, glue
    adhesive, tester testing"""
)
ALIKE = SAME + _groups(
    """board controller driver pcb control, cable wire harness, cap top lid cover, connector plug adapter jack socket,
    holder mount bracket, case casing enclosure housing shell, axle shaft spindle rod, display screen, gasket seal
    o-ring, spacer standoff, dowel pin, key wrench, device tester, hammer mallet, circlip ring, idler pulley, t tee
    hammerhead, battery cell, microswitch endstop"""
)
SPELLED_OUT = {
    short: tuple(words.split())
    for words, shorts in {
        "socket head screw": "shcs shc",
        "button head screw": "bhcs bshcs bhscs",
        "flat head screw": "fhcs fhs fshcs fhscs fhms",
        "pan head screw": "phms phs",
        "hex head screw": "hhcs",
        "power supply": "psu",
        "countersunk": "csk",
        "zip tie": "ziptie",
    }.items()
    for short in shorts.split()
} | {
    kind + noun: (kind, noun)
    for noun, kinds in {"nut": "hex jam lock t wing", "washer": "lock", "motor": "gear servo"}.items()
    for kind in kinds.split()
}
"""Abbreviations, and words that are written both as one and as two."""

_TOOL = re.compile(
    r"(?:^| )(?:\w*wrench|spanner|screwdriver|plier|cutter|stripper|crimper|tweezer|scissor|hammer|mallet|knife|"
    r"scalpel|scraper|saw|hacksaw|vise|vice|jig|fixture|caliper|micrometer|multimeter|tester|ruler|ratchet|reamer|"
    r"drift|punch|mandrel|puller|brush|syringe|spatula|tool|drill|press|gun|iron|file|gauge|(?:allen|hex|torx|"
    r"imbus) (?:key|driver|bit)|(?:nut|torque|impact|screw|phillips) driver|pin driver|(?:m\d\S*|helicoil|thread) tap|"
    r"end mill|drill bit|dial indicator|tape measure|spirit level|\d+mm socket)$"
)
_MATERIAL = re.compile(
    r"(?:^| )(?:grease|oil|lubricant|lube|glue|superglue|adhesive|epoxy|cement|sealant|silicone|threadlock(?:er)?|"
    r"thread lock(?:er)?|loctite|anti seize|compound|paste|solder|flux|tape|alcohol|isopropanol|acetone|solvent|"
    r"cleaner|degreaser|primer|paint|cloth|rag|swab|sandpaper|heat ?shrink|heatshrink tub\w+|shrink tub\w+)$"
)
_IMPLIED = {
    "nut": r"din ?(934|985|562|439)|iso ?(4032|10511)",
    "washer": r"din ?(125|127|9021)|iso ?(7089|7093)",
    "screw": r"m[\d.]+x[\d.]+",
    "motor": r"nema ?\d\d",
    "bearing": r"lm\d+l?uu|(f|mr|mf)?\d{3,4} ?(zz|2rs)",
}


def implied_noun(words: Sequence[str]) -> str | None:
    """Lists often leave out what a size or a standard already says: `M3x10`, `608ZZ`, `DIN 934`."""
    return next((noun for noun, code in _IMPLIED.items() if re.search(rf"\b({code})\b", " ".join(words))), None)


def is_noun(word: str) -> bool:
    return word in PART_NOUNS or bool(equipment_of([word]))


def equipment_of(words: Sequence[str]) -> Literal["tool", "material"] | None:
    """What a name is that ends in these words, if it is no part."""
    text = " ".join(words[-2:])
    return "tool" if _TOOL.search(text) else "material" if _MATERIAL.search(text) else None
