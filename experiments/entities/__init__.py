"""Training the heads that find entities, and measuring them."""
