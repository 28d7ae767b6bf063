"""Tables to learn from: the built-in sets, and reading a user's own."""
