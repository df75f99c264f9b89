"""Dish mentions and their polarity: the tagger (the default) and the paper's dependency parser."""
