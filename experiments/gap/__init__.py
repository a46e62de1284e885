"""Every GAP system under its own protocol, beside its published figures."""
