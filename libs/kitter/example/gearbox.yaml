# A single-stage gearbox. The variants in variants.py swap some of its parts and steps.
product: gearbox
family: gearbox
parts:
  housing: {name: Housing, quantity: 1, supply: operator, size_mm: [130, 80, 40], mass_g: 900}
  ball-bearing: {name: Ball bearing, quantity: 2, size_mm: [42, 42, 14], mass_g: 70}
  input-shaft: {name: Input shaft, quantity: 1, size_mm: [70, 20, 20], mass_g: 130}
  output-shaft: {name: Output shaft, quantity: 1, size_mm: [80, 26, 26], mass_g: 240}
  spur-gear: {name: Spur gear, quantity: 1, size_mm: [56, 56, 16], mass_g: 220}
  gasket: {name: Cover gasket, quantity: 1, size_mm: [84, 56, 6], mass_g: 12, fragile: true}
  cover: {name: Cover, quantity: 1, size_mm: [84, 56, 14], mass_g: 160}
  stud: {name: Stud M10, quantity: 8, size_mm: [36, 10, 10], mass_g: 20}
  washer: {name: Washer M10, quantity: 8, size_mm: [22, 22, 3], mass_g: 5}
  nut: {name: Nut M10, quantity: 8, size_mm: [19, 17, 9], mass_g: 11}
  breather-plug: {name: Breather plug, quantity: 1, size_mm: [28, 28, 24], mass_g: 25}
  sight-glass-cover: {name: Sight glass cover, quantity: 1, size_mm: [40, 40, 12], mass_g: 30, fragile: true}
steps:
  - id: place-housing
    text: Place the housing on the fixture
    parts: {housing: 1}
    operation: place
    evidence: fixture
  - id: press-input-bearing
    text: Press the bearing into the input bore
    after: [place-housing]
    parts: {ball-bearing: 1}
    tools: [arbor press]
    operation: press
    evidence: fixture
    precautions: [Press on the outer ring only]
  - id: press-output-bearing
    text: Press the bearing into the output bore
    after: [press-input-bearing]
    parts: {ball-bearing: 1}
    tools: [arbor press]
    operation: press
    evidence: fixture
    precautions: [Press on the outer ring only]
  - id: insert-input-shaft
    text: Insert the input shaft
    after: [press-input-bearing]
    parts: {input-shaft: 1}
    operation: insert
    evidence: fixture
  - id: insert-output-shaft
    text: Insert the output shaft
    after: [press-output-bearing]
    parts: {output-shaft: 1}
    operation: insert
    evidence: fixture
  - id: fit-gear
    text: Fit the gear to the output shaft
    after: [insert-output-shaft]
    parts: {spur-gear: 1}
    tools: [soft mallet]
    operation: fit
    evidence: fixture
  - id: screw-in-studs
    text: Screw the studs into the housing
    after: [place-housing]
    parts: {stud: 8}
    tools: [stud driver]
    operation: screw
    evidence: fixture
  - id: fit-gasket
    text: Lay the gasket over the studs
    after: [screw-in-studs]
    parts: {gasket: 1}
    tools: [scraper]
    operation: fit
    evidence: fixture
    precautions: [The sealing face must be clean and dry]
  - id: fit-cover
    text: Lower the cover onto the gasket
    after: [insert-input-shaft, fit-gear, fit-gasket]
    parts: {cover: 1}
    operation: place
    evidence: fixture
  - id: place-washers
    text: Put a washer on each stud
    after: [fit-cover]
    parts: {washer: 8}
    operation: place
    evidence: fixture
  - id: tighten-nuts
    text: Tighten the nuts
    after: [place-washers]
    parts: {nut: 8}
    tools: [torque wrench]
    operation: tighten
    evidence: fixture
    precautions: [Tighten crosswise to 40 Nm]
  - id: fit-plug
    text: Screw the plug into the cover
    after: [fit-cover]
    parts: {breather-plug: 1}
    tools: [spanner]
    operation: screw
    evidence: fixture
  - id: fit-sight-glass-cover
    text: Fit the sight glass cover
    after: [place-housing]
    parts: {sight-glass-cover: 1}
    operation: fit
    evidence: fixture
