"""What a resolver returns."""
