"""The pretrained encoder: loading, int8, adapters and the cache of its states."""
