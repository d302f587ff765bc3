"""Past sessions of every agent: transcript readers, the index, fix and blame."""
