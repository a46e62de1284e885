"""The benchmark of speed and memory: ``python -m experiments.benchmark --help``."""
