skill: deliver
object: {name: input-shaft, size_mm: [70, 20, 20], mass_g: 130}
initial: [gripper_empty, at_source, target_free]
final: [gripper_empty, at_target]
actions:
  - {do: move, at: source, height_mm: 100}
  - {do: surround, at: source, height_mm: 2, opening_mm: 38}
  - {do: grasp, at: source, force_n: 60}
  - {do: lift, at: source, height_mm: 100}
  - {do: move, at: target, height_mm: 100}
  - {do: insert, at: target, height_mm: 3}
  - {do: release, at: target, opening_mm: 38}
  - {do: lift, at: target, height_mm: 100}
