"""What the plant knows: released recipes, facts and finished units."""
