"""One key for one named thing, in any number of documents."""
