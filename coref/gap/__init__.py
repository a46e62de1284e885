"""GAP: its files, its scorecard and the adapter that answers it with a document model."""
