"""From a parsed document to the numbers that the network reads."""
