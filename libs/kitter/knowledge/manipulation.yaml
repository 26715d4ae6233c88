# Terms for the robot's templates and instances. Where a plant's additions use one of these names, theirs holds.
format: 1
types:
  task_template: {is_a: task, about: The actions that perform a task}
  action_template: {is_a: action, about: "One of a template's actions, with its parameters"}
  task_instance: {is_a: task, about: One execution of a template}
  task_state: {about: Something that holds before or after a task}
  property_value: {about: "What a property is, such as `shape:ring`"}
  asset: {about: The file of a photo or a mesh}

relations:
  # Between the ontology, the templates and the instances.
  templateof: {from: [task, action], to: [task, action]}
  instanceof: {from: [task], to: [task]}
  transferred_from: {from: [task], to: [task]}
  approved_in: {from: [task], to: [scene]}

  # Templates.
  first_action: {from: [task], to: [action]}
  last_action: {from: [task], to: [action]}
  initial_state: {from: [task], to: [task_state]}
  final_state: {from: [task], to: [task_state]}
  acts_from: {from: [action], to: [object, scene]}
  acts_to: {from: [action], to: [object, scene]}
  acts_into: {from: [action], to: [object, scene]}
  acts_onto: {from: [action], to: [object, scene]}
  acts_under: {from: [action], to: [object, scene]}
  acts_beside: {from: [action], to: [object, scene]}
  acts_with: {from: [task, action], to: [object]}

  # Instances.
  has_result: {from: [task], to: [property_value]}
  started_at: {from: [task], to: [property_value]}
  lasted: {from: [task], to: [property_value]}

  # Objects, actions and skills.
  has_property: {to: [property_value], about: "Size, mass, form; contact, force, trajectory; complexity, precision"}
  has_photo: {to: [asset]}
  has_mesh: {to: [asset]}
  has_hypernym: {about: The head is a kind of the tail}
  has_material: {about: The head is made of the tail}
  has_ingredient: {about: The tail goes into the head}
