"""What scores alone do not say: whether two systems differ, and what a system gets wrong."""
