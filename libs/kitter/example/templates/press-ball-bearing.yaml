skill: press
object: {name: ball-bearing, size_mm: [42, 42, 14], mass_g: 70}
initial: [gripper_empty, at_source, target_free]
final: [gripper_empty, at_target, seated]
seated_mm: 12.5
actions:
  - {do: move, at: source, height_mm: 100}
  - {do: surround, at: source, height_mm: 2, opening_mm: 60}
  - {do: grasp, at: source, force_n: 40}
  - {do: lift, at: source, height_mm: 100}
  - {do: move, at: target, height_mm: 100}
  - {do: insert, at: target, height_mm: 6.5, force_n: 30}
  - {do: release, at: target, opening_mm: 60}
  - {do: lift, at: target, height_mm: 100}
  - {do: press, at: target, height_mm: 8, force_n: 45}
  - {do: lift, at: target, height_mm: 100}
