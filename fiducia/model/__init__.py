"""The object that users hold: building it, storing it, and the queries that it answers."""
