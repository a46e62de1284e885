"""The classifiers that papers on GAP describe, which share nothing with the adapter."""
