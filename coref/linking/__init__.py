"""From the network's scores to clusters and their probabilities."""
