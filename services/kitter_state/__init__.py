"""The state service: observations to progress, and progress to requests for parts."""
