"""Choose the known task to copy: by the evidence of properties and states, or by one of the paper's methods."""
