"""The fault run: a simulated cell builds units while its processes, links, disks and clock fail. See docs/faults.md."""
