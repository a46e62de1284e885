"""From clusters to entities: one for each thing, typed, with groups and speakers."""
