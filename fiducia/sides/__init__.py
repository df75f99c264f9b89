"""What goes with a dish: pairing (the default), and the paper's LDA topics and Louvain communities."""
