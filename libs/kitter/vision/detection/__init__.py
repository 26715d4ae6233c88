"""Find taught parts in a picture. One network proposes their centres, and a second looks at each closely."""
