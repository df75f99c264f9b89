"""Training and exporting the tagger; `pipelines/train_tagger.py` is the command."""
