"""The ways to score restaurants. Each gives the signals of `base.Method`, and none builds a list."""
