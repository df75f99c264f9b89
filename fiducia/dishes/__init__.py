"""One name for each dish, the families that gather dishes, and search by name."""
