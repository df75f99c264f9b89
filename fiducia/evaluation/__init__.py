"""Studies of a user's own data, and their reports."""
