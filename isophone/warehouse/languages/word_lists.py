"""The ASJP word list of each language and unit, or the reason that it has none."""

import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from isophone.ingest.languages.classification import Languoid, built_in_tree
from isophone.ingest.languages.labels import Language
from isophone.ingest.languages.overrides import NO_WORD_LIST
from isophone.ingest.languages.word_lists import BuiltInWordLists, Doculect, OfficialWordLists
from isophone.warehouse.tables import Row, from_rows, rows_of

WordLists = BuiltInWordLists | OfficialWordLists


def word_list_choices_table(
    identities: Relation, doculects: Relation, glottolog: Relation
) -> pa.Table:
    lists = _word_lists(doculects, glottolog)
    return from_rows(
        "purpose varchar, language varchar, asjp_doculect varchar, no_word_list_reason varchar",
        (row | _choice(row, lists) for row in rows_of(identities)),
    )


def _word_lists(doculects: Relation, glottolog: Relation) -> WordLists:
    if not (official := doculects.select(*Doculect._fields).fetchall()):
        return BuiltInWordLists()
    tree = {row[0]: Languoid(*row) for row in glottolog.select(*Languoid._fields).fetchall()}
    return OfficialWordLists(map(Doculect._make, official), tree or built_in_tree())


def _choice(row: Row, lists: WordLists) -> Row:
    given, key = row["given_doculect"], row["described_language"]
    language = Language(key, row["described_name"], row["is_known"], row["glottocode"], key)
    if given in lists.doculects:
        return {"asjp_doculect": given}
    if given == NO_WORD_LIST:
        reason = "the overrides withhold it"
    elif given:
        reason = f"the overrides name {given}, which this ASJP release lacks"
    elif not language.is_known:
        reason = "the label is not a known language; an override can name its word list"
    elif doculect := lists.choose(language, row["word_list_rule"]):
        return {"asjp_doculect": doculect}
    else:
        reason = lists.why_none(language)
    return {"no_word_list_reason": reason}
