"""The part of tantivy's interface that the history uses, on SQLite's FTS5.

It stands in where tantivy has no wheel, which is on Windows for Arm. It scores as tantivy does, but
in Python, so a common word in a large history takes seconds.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property
from math import log
from types import SimpleNamespace
from typing import Any

import apsw

from .database import Database, connect

FILE = "index.db"
_K1, _B = 1.2, 0.75
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE documents (id INTEGER PRIMARY KEY AUTOINCREMENT, block, session, position, text, near);
CREATE INDEX by_block ON documents (block);
CREATE INDEX by_session ON documents (session);
CREATE TABLE totals AS SELECT 0 AS documents, 0 AS text, 0 AS near;
CREATE VIRTUAL TABLE terms USING fts5 (
    text, near, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#_'"
);
CREATE VIRTUAL TABLE places USING fts5vocab (terms, instance);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (terms, col);
CREATE TRIGGER added AFTER INSERT ON documents BEGIN
    UPDATE totals SET documents = documents + 1, text = text + new.text, near = near + new.near;
END;
CREATE TRIGGER removed AFTER DELETE ON documents BEGIN
    UPDATE totals SET documents = documents - 1, text = text - old.text, near = near - old.near;
    DELETE FROM terms WHERE rowid = old.id;
END;
"""
"""In `documents`, `text` and `near` are the fields' lengths."""

DocAddress = int
Scores = dict[DocAddress, float]
Occur = Enum("Occur", "Must Should")
FieldType = Enum("FieldType", "Integer")


class Query:
    def __init__(self, run: Callable[[Searcher], Scores]) -> None:
        self.run = run

    @staticmethod
    def term_query(schema: None, field: str, term: str | int, _option: str = "") -> Query:
        if isinstance(term, int):
            return Query.term_set_query(schema, field, [term])
        return Query(lambda searcher: searcher.scores(field, term))

    @staticmethod
    def term_set_query(_schema: None, field: str, numbers: Sequence[int]) -> Query:
        listed = ",".join(map(str, numbers))
        return Query(lambda searcher: searcher.where(f"{field} IN ({listed})"))

    @staticmethod
    def range_query(_schema: None, field: str, _type: FieldType, least: int) -> Query:
        return Query(lambda searcher: searcher.where(f"{field} >= {least}"))

    @staticmethod
    def regex_query(_schema: None, field: str, pattern: str) -> Query:
        def run(searcher: Searcher) -> Scores:
            terms = (
                t for t, _ in searcher.terms_with_prefix(field, "") if re.fullmatch(pattern, t)
            )
            return {found: 1.0 for term in terms for found in searcher.scores(field, term)}

        return Query(run)

    @staticmethod
    def phrase_query(_schema: None, field: str, terms: Sequence[str]) -> Query:
        return Query(lambda searcher: searcher.phrase_scores(field, terms))

    @staticmethod
    def boost_query(query: Query, boost: float) -> Query:
        return Query(lambda searcher: {d: boost * s for d, s in query.run(searcher).items()})

    @staticmethod
    def const_score_query(query: Query, score: float) -> Query:
        return Query(lambda searcher: dict.fromkeys(query.run(searcher), score))

    @staticmethod
    def boolean_query(clauses: Sequence[tuple[Occur, Query]]) -> Query:
        def run(searcher: Searcher) -> Scores:
            total: Scores = {}
            required: list[set[int]] = []
            for occur, query in clauses:
                scores = query.run(searcher)
                required += [set(scores)] if occur is Occur.Must else []
                for found, score in scores.items():
                    total[found] = total.get(found, 0) + score
            return {found: total[found] for found in set(total).intersection(*required)}

        return Query(run)


class Searcher:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._scored: dict[tuple[str, str], Scores] = {}

    @cached_property
    def num_docs(self) -> int:
        return int(self._db.value("SELECT documents FROM totals"))

    def doc_freq(self, field: str, term: str) -> int:
        sql = "SELECT doc FROM vocabulary WHERE term = ? AND col = ?"
        return self._db.value(sql, (term, field)) or 0

    def terms_with_prefix(self, field: str, prefix: str, limit: int = -1) -> list[tuple[str, int]]:
        return self._db.rows(
            """SELECT term, doc FROM vocabulary WHERE term >= ? AND term <= ? AND col = ?
            ORDER BY doc DESC, term LIMIT ?""",
            (prefix, f"{prefix}\U0010ffff", field, limit),
        )

    def search(self, query: Query, limit: int, count: bool) -> SimpleNamespace:
        ranked = sorted(query.run(self).items(), key=lambda hit: (-hit[1], hit[0]))
        return SimpleNamespace(hits=[(score, found) for found, score in ranked[:limit]])

    def aggregate(self, query: Query, asked: dict[str, Any]) -> dict[str, Any]:
        ((name, by),) = asked.items()
        counts = Counter(self.fast_field_values(by["terms"]["field"], query.run(self)))
        return {name: {"buckets": [{"key": key, "doc_count": n} for key, n in counts.items()]}}

    def fast_field_values(self, field: str, addresses: Iterable[DocAddress]) -> list[int]:
        sql = f"SELECT {field} FROM json_each(?) CROSS JOIN documents ON documents.id = value"
        return [value for (value,) in self._db.rows(sql, (str([*addresses]),))]

    def where(self, condition: str) -> Scores:
        return dict(self._db.rows(f"SELECT id, 1.0 FROM documents WHERE {condition}"))

    def scores(self, field: str, term: str) -> Scores:
        if (field, term) not in self._scored:
            sql = "SELECT doc, count(*) FROM places WHERE term = ? AND col = ? GROUP BY doc"
            counts = dict(self._db.rows(sql, (term, field)))
            self._scored[field, term] = self._bm25(field, [term], counts)
        return self._scored[field, term]

    def phrase_scores(self, field: str, terms: Sequence[str]) -> Scores:
        sql = "SELECT doc, offset - ? FROM places WHERE term = ? AND col = ?"
        starts = (set(self._db.rows(sql, (at, term, field))) for at, term in enumerate(terms))
        return self._bm25(field, terms, Counter(found for found, _ in set.intersection(*starts)))

    def _bm25(self, field: str, terms: Sequence[str], counts: dict[int, int]) -> Scores:
        having = (self.doc_freq(field, term) for term in terms)
        weight = (1 + _K1) * sum(log(1 + (self.num_docs - n + 0.5) / (n + 0.5)) for n in having)
        usual = self._db.value(f"SELECT 1.0 * {field} / documents FROM totals")
        lengths = self.fast_field_values(field, counts)
        return {
            found: weight * count / (count + _K1 * (1 - _B + _B * length / usual))
            for (found, count), length in zip(counts.items(), lengths, strict=True)
        }


class Document(dict[str, Any]):
    add_integer = add_text = dict.__setitem__


class Writer:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.execute("BEGIN")

    def add_document(self, document: Document) -> None:
        texts = [document.get(field, "") for field in ("text", "near")]
        numbers = [document[field] for field in ("block", "session", "position")]
        lengths = [len(text.split()) for text in texts]
        self._db.rows("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", [*numbers, *lengths])
        self._db.rows(
            "INSERT INTO terms (rowid, text, near) VALUES (last_insert_rowid(), ?, ?)", texts
        )

    def delete_documents_by_term(self, field: str, number: int) -> None:
        self.delete_documents_by_query(Query.term_query(None, field, number))

    def delete_documents_by_query(self, query: Query) -> None:
        found = [(number,) for number in query.run(Searcher(self._db))]
        self._db.executemany("DELETE FROM documents WHERE id = ?", found)

    def commit(self) -> None:
        self._db.execute("COMMIT; BEGIN")

    def wait_merging_threads(self) -> None:
        self._db.close()


class SchemaBuilder:
    """The fields are fixed."""

    def build(self, *_: object, **__: object) -> None:
        return None

    add_text_field = add_integer_field = build


class Index:
    schema = None

    def __init__(self, _schema: None, folder: str) -> None:
        self._path = os.path.join(folder, FILE)
        if not os.path.exists(self._path):
            connect(self._path).rows(_SCHEMA)

    @staticmethod
    def open(folder: str) -> Index:
        try:
            Database(os.path.join(folder, FILE), apsw.SQLITE_OPEN_READWRITE).rows(
                "SELECT * FROM totals"
            )
        except apsw.Error as error:
            raise ValueError(error) from None
        return Index(None, folder)

    def searcher(self) -> Searcher:
        db = connect(self._path)
        db.execute("BEGIN")
        return Searcher(db)

    def writer(self, _heap: int, _threads: int) -> Writer:
        return Writer(connect(self._path))
