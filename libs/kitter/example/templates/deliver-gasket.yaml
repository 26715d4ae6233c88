skill: deliver
object: {name: gasket, size_mm: [84, 56, 6], mass_g: 12, fragile: true}
initial: [gripper_empty, at_source, target_free]
final: [gripper_empty, at_target]
actions:
  - {do: move, at: source, height_mm: 100}
  - {do: surround, at: source, height_mm: 2, opening_mm: 74}
  - {do: grasp, at: source, force_n: 20}
  - {do: lift, at: source, height_mm: 100}
  - {do: move, at: target, height_mm: 100}
  - {do: insert, at: target, height_mm: 3, speed_share: 0.6}
  - {do: release, at: target, opening_mm: 74}
  - {do: lift, at: target, height_mm: 100}
