"""What the plant knows: its ontology, released recipes, facts and finished units."""
