"""Files and streams, whatever their format."""
