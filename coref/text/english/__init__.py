"""What English phrases are: their kinds, heads and short names."""
