"""From mentions to verdicts, and from verdicts to scores: the default ranker and the paper's four methods."""
