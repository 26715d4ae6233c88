"""Turn manuals, bills of materials and step sheets into draft recipes."""
