"""Files to typed frames and back: formats, column names, and the summary of what was left out."""
