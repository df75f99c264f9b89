"""The paper's four sentiment classifiers. `fiducia.sentiment.training` chooses and trains them."""
