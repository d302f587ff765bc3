"""One in-memory SQLite connection, whose JSON parser and stemmer cost a hook no further import."""

import apsw

connection = apsw.Connection(":memory:")
