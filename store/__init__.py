"""Project identity, settings, schema, the one writer, the journal and the feed."""
