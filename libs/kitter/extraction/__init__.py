"""Find entities, and the relations between them, in sentences: RoBERTa with two Global Pointers."""
