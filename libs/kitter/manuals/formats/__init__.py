"""One reader for each file format. Each returns the document as blocks."""
