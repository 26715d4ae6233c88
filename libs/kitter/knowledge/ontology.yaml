# The ontology that every plant starts from. `kitter graph ontology --extend` adds to it, from a file of this form.
format: 1
types:
  agent: {about: Who or what does the work}
  operator: {is_a: agent, also: [human], about: A person who assembles}
  robot: {is_a: agent, about: An arm with its gripper and sensors}

  object: {about: Anything that can be handled}
  component: {is_a: object, also: [part], about: A line of a bill of materials}
  product: {is_a: component, also: [assembly_object], about: What a recipe builds; it may go into another product}
  resource: {is_a: object, about: What the work needs beside its parts}
  tool: {is_a: resource, about: A hand or power tool}
  equipment: {is_a: resource, also: [equipment_resource], about: "A fixture, jig or gauge"}
  device: {is_a: resource, also: [device_resource], about: A machine}
  material: {is_a: resource, also: [auxiliary_material], about: "What is used up and not counted, such as grease"}
  designation: {about: A name or a part number}
  family: {about: Products that are variants of one design}

  process: {about: Work that takes time}
  case: {is_a: process, also: [process_case], about: A whole process specification}
  operation: {is_a: process, about: The steps that are done at one station}
  step: {is_a: process, also: [process_step], about: One thing that the operator does}
  category: {also: [know_type], about: A heading under which cases are filed}
  step_kind: {about: The same step in whichever product}
  operation_kind: {about: "A kind of work, such as pressing"}
  standard: {also: [operating_standard], about: What a result must meet}
  precaution: {about: A warning}

  scene: {about: A room or an area of it}
  skill: {is_a: process, about: What similar tasks have in common}
  task: {is_a: process, about: A skill applied to particular objects}
  action: {is_a: process, about: A motion that is not divided further}

relations:
  # Products.
  has_part: {from: [component], to: [component, material], about: The bill of materials}
  has_name: {to: [designation]}
  has_number: {to: [designation], also: [part_number], about: Things with different numbers never merge}
  variant_of: {from: [product], to: [family], also: [type_of]}

  # Cases, operations and steps.
  has_subcategory: {from: [category], to: [category, case], also: [has_subleaf]}
  has_operation: {from: [case, product], to: [operation]}
  has_step: {from: [product, case, operation], to: [step]}
  sub_event: {from: [process], to: [process], about: The tail is done as a part of the head}
  precedes: {from: [process], to: [process], also: [temporal_precedence]}
  next_operation: {from: [operation], to: [operation], about: The tail needs the head complete}
  next_step: {from: [step], to: [step], about: The tail needs the head complete}
  step_kind: {from: [step], to: [step_kind]}
  operation: {from: [step], to: [operation_kind]}
  works_on: {from: [process], to: [component], about: It handles a part that an earlier step took}
  fits_onto: {from: [step, component], to: [component]}
  meets: {from: [process], to: [standard]}
  has_precaution: {from: [process], to: [precaution]}

  # Resources.
  uses_tool: {from: [process, agent], to: [tool]}
  uses_equipment: {from: [process, agent], to: [equipment, tool], also: [use_process_equip]}
  uses_device: {from: [process, agent], to: [device], also: [use_device]}
  uses_material: {from: [process, agent], to: [material]}

  # The ten operations.
  picks: {from: [process, agent], to: [object], also: [picking], about: In a recipe it takes the part from the bill}
  assembles: {from: [process, agent], to: [component], also: [assembling]}
  fits: {from: [process, agent, component], to: [component], also: [fitting]}
  wipes: {from: [process, agent, tool, material], to: [component, tool], also: [wiping]}
  applies: {from: [process, agent, tool], to: [material], also: [applying]}
  tightens: {from: [process, agent, tool], to: [component], also: [tightening]}
  measures: {from: [process, agent, tool, equipment], to: [component, standard], also: [measuring]}
  fills: {from: [process, agent, tool, material], to: [component, material], also: [filling]}
  taps: {from: [process, agent, tool], to: [component], also: [tapping]}
  operates_on: {from: [process, agent, tool], to: [object], also: [unknown_operation], about: Any other operation}

  # What a robot knows how to do.
  performs: {from: [agent], to: [process]}
  applies_skill: {from: [task], to: [skill]}
  has_action: {from: [task, skill], to: [action]}
  next_action: {from: [action], to: [action]}
  acts_on: {from: [task, skill, action], to: [object]}
  located_in: {from: [process, agent, object, scene], to: [scene]}

  same_as: {about: "A merge: the head is another name for the tail"}
