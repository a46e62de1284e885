"""Only the paths by which stored pickles name their classes."""
