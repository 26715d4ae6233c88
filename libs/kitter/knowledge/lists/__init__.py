"""What a screen searches and reads a page at a time."""
