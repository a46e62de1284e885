"""Results as people read them: the terminal listing and the page."""
