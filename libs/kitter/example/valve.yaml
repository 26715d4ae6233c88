# A valve with a part that goes out of sight, a stack, a measured step and an optional one.
product: valve
parts:
  body: {name: Valve body, quantity: 1, supply: operator, shape: box, size_mm: [80, 60, 24]}
  spring: {name: Spring, quantity: 1, shape: cylinder, size_mm: [26, 26, 20]}
  seal: {name: Seal, quantity: 1, shape: ring, size_mm: [38, 38, 8]}
  cap: {name: Cap, quantity: 1, shape: box, size_mm: [64, 48, 12]}
  label: {name: Label plate, quantity: 1, shape: hexagon}
steps:
  - {id: place-body, text: Place the body, parts: {body: 1}, evidence: fixture}
  - {id: drop-spring, text: Drop the spring into the bore, after: [place-body], parts: {spring: 1}, hides: [spring]}
  - {id: lay-seal, text: Lay the seal, after: [drop-spring], parts: {seal: 1}, evidence: fixture}
  - {id: fit-cap, text: Put the cap on the seal, after: [lay-seal], parts: {cap: 1}, evidence: fixture, hides: [seal]}
  - id: tighten
    text: Tighten the cap
    after: [fit-cap]
    parts: {}
    limits: {torque: {min: 4.5, max: 5.5, unit: Nm, count: 2}}
  - {id: label, text: Clip on the label, after: [place-body], parts: {label: 1}, optional: true}
