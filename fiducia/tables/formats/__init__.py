"""One reader for each file format. Each yields `Block`s: at least one, even for a table with no rows."""
