"""A plain table of features: a row for each language, or a row for each of their values."""

import re
from collections.abc import Mapping
from pathlib import Path

from more_itertools import map_reduce

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed, notify
from isophone.ingest.languages.labels import resolve_label
from isophone.ingest.measures.labels import identities, label_of
from isophone.ingest.measures.records import Measure, Value
from isophone.ingest.tables.cells import MISSING, is_missing_number, is_number, parse_number
from isophone.ingest.tables.reading import Row, Table, read_table

ALIASES = {
    "iso": ("iso_?(639)?_?(p?3)?_?(code)?",),
    "glottocode": ("glotto(log)?_?(code|id)?",),
    "name": ("(language|lang|doculect|variety)_?name",),
    "parameter_id": ("parameter", "feature(_id)?"),
}
# Compared as features, these would bring ancestry and geography into the measure.
DESCRIBING = re.compile(
    r"iso|glottocode|name|id|\w*_(code|id)|\w*(family|genus|branch|subgroup|stock|classification)|"
    r"(macro_?)?area|region|continent|countr\w*|lat|long?|lng|\w*(latitude|longitude)\w*|"
    r"population|sources?|references?|notes?|comments?|remarks?"
)
LABEL_TITLES = ("language", "lang", "id", "code", "iso", "name", "glottocode")
# A column of whole numbers holds codes, as in WALS, unless they are too many or too large for that.
MOST_CODES = 10


def read_features(path: Path, own_labels: Mapping[str, str]) -> Measure:
    table = read_table(path, aliases=ALIASES)
    rows = table.all_rows()
    first = next(one for one in ("language", "language_id", *table.columns) if one in table.columns)
    if {"parameter_id", "value"} <= set(table.columns):
        first = "language_id" if "language_id" in table.columns else first
        cells = [tuple(row.cells[one] for one in (first, "parameter_id", "value")) for row in rows]
    else:
        labels, rest = _labels(table, rows, first), [one for one in table.columns if one != first]
        features = [
            name for name in rest if not (DESCRIBING.fullmatch(name) or _counts(table, rows, name))
        ]
        if others := [
            table.titles[name] or "the rows' numbers" for name in rest if name not in features
        ]:
            notify(
                f"Left out, since they describe a language and are no features: {listed(others)}."
            )
        titles = {name: table.titles[name] or name for name in features}
        cells = [
            (label, titles[name], row.cells[name])
            for label, row in zip(labels, rows, strict=True)
            for name in features
        ]
    keys = identities((label for label, _, _ in cells), own_labels, path)
    # `Yes` is `yes`, though the codes `A` and `a` may differ.
    words = [text for _, _, text in cells if len(text) > 1 and not is_missing_number(text)]
    first_spellings = {word.casefold(): word for word in reversed(words)}
    spellings = {word: first_spellings[word.casefold()] for word in set(words)}
    cells = [(label, name, spellings.get(text, text)) for label, name, text in cells]
    by_feature = map_reduce(cells, lambda cell: cell[1], lambda cell: cell[2], _known)
    amounts = [name for name, own in by_feature.items() if _are_amounts(own)]
    _announce(amounts, {name: own for name, own in by_feature.items() if name not in amounts})
    # A language may have several values of one feature, in a row each.
    texts = map_reduce(
        (cell for cell in cells if cell[2] in by_feature[cell[1]]),
        lambda cell: cell[:2],
        lambda cell: cell[2],
        set,
    )
    values = [
        Value(
            *keys[label],
            name,
            number=parse_number(min(own), f"{path}, {name} of {label}", table.decimal_mark),
        )
        if name in amounts
        else Value(*keys[label], name, " and ".join(sorted(own)))
        for (label, name), own in texts.items()
    ]
    return Measure("features", values).with_shares()


def _labels(table: Table, rows: list[Row], first: str) -> list[str]:
    """By the ISO codes or glottocodes if those tell the rows apart, or else the column `first`."""
    title = table.titles[first]
    if title.lower() not in LABEL_TITLES and resolve_label(title).is_known:
        raise IsophoneError(f"{table.path} starts with the language {title}. Add a header row.")

    def coded(row: Row) -> str | None:
        codes = (row.cells.get(name, "") for name in ("iso", "glottocode"))
        return next(
            (code for code in codes if code not in MISSING and resolve_label(code).is_known), None
        )

    labels = [coded(row) or label_of(row.cells[first]) for row in rows]
    if len(set(labels)) < len(labels):  # as for the villages of one language
        labels = [label_of(row.cells[first]) for row in rows]
    for number, (label, row) in enumerate(zip(labels, rows, strict=True)):
        where, named = f"{table.path}, line {row.line}", resolve_label(row.cells.get("name", ""))
        if not label or label in labels[:number]:
            fault = f"repeats {label}" if label else "has no language"
            raise IsophoneError(f"{where} {fault}. Give each language one row.")
        read = resolve_label(label)
        is_misread = named.is_known and named.base_language != read.base_language
        if read.is_known and not coded(row) and (is_misread or "wals" in first):
            raise IsophoneError(
                f"{where}: as an ISO code, {label} is {read.name}, but {title} seems to hold codes "
                "of another kind. Add a column of ISO codes or glottocodes, or take that one out."
            )
    return labels


def _counts(table: Table, rows: list[Row], column: str) -> bool:
    """Whether it only numbers the rows, as R, pandas and people do in the first column."""
    numbers = [str(number) for number in range(len(rows) + 1)]
    cells = [row.cells[column] for row in rows]
    return column == table.columns[0] and cells in (numbers[:-1], numbers[1:])


def _known(cells: list[str]) -> set[str]:
    """Beside +, a dash is a value."""
    kept = {cell for cell in cells if not is_missing_number(cell) or cell == "None"}
    return kept | ({"-", "–"} & set(cells) if "+" in kept else set())


def _are_amounts(cells: set[str]) -> bool:
    """A stray word among amounts is then refused, and does not make categories of them all."""
    numbers = [cell for cell in cells if is_number(cell)]
    sizes = [int(cell) if cell.lstrip("-").isdecimal() else None for cell in numbers]
    are_codes = None not in sizes and max([len(sizes), *filter(None, sizes)]) <= MOST_CODES
    return 2 * len(numbers) > len(cells) and not are_codes


def _announce(amounts: list[str], categories: Mapping[str, set[str]]) -> None:
    if amounts:
        notify(f"Compared as amounts, not as categories: {listed(amounts)}.")
    numbered = {name: own for name, own in categories.items() if all(map(is_number, own))}
    if doubtful := [name for name, own in numbered.items() if len(own) > 2 or "-1" in own]:
        notify(
            f"Each whole number is a category of its own, even -1, in {listed(doubtful)}. Write "
            "amounts with a decimal point, and leave unknown values empty."
        )
