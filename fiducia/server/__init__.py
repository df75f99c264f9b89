"""The HTTP API and the page: parse, call the model, present."""
