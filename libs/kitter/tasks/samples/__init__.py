"""Made-up tasks, for the tests and the experiments."""
