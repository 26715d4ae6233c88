"""Teach a running cell: its album of marked photos, and the training that runs beside it as a job."""
