"""Who may do what in a deployed cell: certificates, the people who hold them, and each role's rights."""
