"""Resolving a corpus: streaming, resuming, and spreading the work over a cluster."""
