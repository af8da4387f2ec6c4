"""The findings in plain words, and what limits them. Sounding alike is all that they claim."""

from collections.abc import Iterator
from statistics import mode

from more_itertools import map_reduce

from isophone.base.progress import counted
from isophone.base.templates import filled, joined, p_is
from isophone.ingest.measures.records import title_of
from isophone.place.wording import NO_DESCENT, thin_regions
from isophone.report.figures import controls, correlations, distances, robustness, trees
from isophone.report.figures.placed import PlacedSet
from isophone.report.study import Study
from isophone.warehouse.tables import Row

NEAREST = """
    select language, neighbor, d.lda_cosine, same_family
    from neighbor_profiles as p
    inner join language_distances as d
        on (p.encoder, language, neighbor) = (d.encoder, language_a, language_b)
    where p.encoder = $encoder and n_neighbors = 1
    order by d.lda_cosine desc, language
"""
WITH_RELATIVES = """
    select distinct language_a as language
    from language_distances where encoder = $encoder and same_family
"""
OTHER_ENCODERS = (
    "select encoder from spaces where encoder != $encoder and n_languages > 0 order by 1"
)
SAID_ELSEWHERE = ("geographic_km", "training", "recording")
SIGNIFICANT = 0.05
ENOUGH_TO_GENERALISE = 10
MOST_VERDICTS = 4


def answer(study: Study, placed: list[PlacedSet]) -> list[str]:
    parts = [_closest, _nearest, _correlations, _controls, _other_measures, _tree]
    found = [
        one for part in ([_no_differences] if study.is_noise else parts) for one in part(study)
    ]
    found += _verdicts(placed)
    return found or [study.worded("There is nothing to compare yet: distances take two languages.")]


def limits(study: Study) -> list[str]:
    opening = (
        f"{NO_DESCENT} Contact, accent, speakers and microphones all bring recordings closer, and "
        "the encoder does not say what it hears."
    )
    parts = (_support, _doubts, _stability, _space, _coverage, _training, _notes)
    return [opening, *(sentence for part in parts for sentence in part(study))]


def _verdicts(placed: list[PlacedSet]) -> Iterator[str]:
    if len(placed) <= MOST_VERDICTS:
        yield from (filled("{name}, placed with {encoder}. {summary}", one.about) for one in placed)
        return
    names = map_reduce(placed, lambda one: one.about["verdict"], lambda one: one.about["name"])
    verdicts = (f"{verdict.capitalize()}: {joined(own)}." for verdict, own in sorted(names.items()))
    yield f"{len(placed)} sets of recordings were placed. {' '.join(verdicts)}"


def _no_differences(study: Study) -> Iterator[str]:
    yield (
        f"These {counted(len(study.analysed), study.noun)} cannot be told apart: they differ no "
        f"more than samples of one {study.noun} would. So there is no tree, map or correlation."
    )


def _closest(study: Study) -> Iterator[str]:
    if not (pairs := study.rows(distances.CLOSEST)):
        return
    first = pairs[0]
    if first["lda_cosine"] is None:
        yield (
            f"The mean vectors of {study.roster.pair(first)} have a cosine distance of "
            f"{first['raw_cosine']:.3f}. Only other languages can show whether that is close."
        )
        return
    form = "{lda_cosine:.2f}[, 90% interval {lda_cosine_low:.2f} to {lda_cosine_high:.2f}]"
    distance, high = filled(form, first), first["lda_cosine_high"] or -1
    if len(pairs) == 1:
        yield f"The speech distance between {study.roster.pair(first)} is {distance}."
        return
    overlap = " The next pair's interval overlaps theirs, so the order is unsure."
    is_unsure = high >= (pairs[1]["lda_cosine_low"] or 0)
    yield f"{study.roster.pair(first)} sound most alike ({distance}).{overlap * is_unsure}"


def _nearest(study: Study) -> Iterator[str]:
    nearest = study.rows(NEAREST)
    if len(nearest) < ENOUGH_TO_GENERALISE:
        return
    has_relative = {row["language"] for row in study.rows(WITH_RELATIVES)}
    hits = [bool(row["same_family"]) for row in nearest if row["language"] in has_relative]
    loneliest = joined([study.roster[row["language"]].name for row in nearest[:3]])
    share = (
        f"Of the {len(hits)} languages with another of their family here, {sum(hits)} sound most "
        "like a language of that family. "
    )
    is_mixed = len({row["family"] for row in study.analysed}) > 1
    share = study.worded(share) if hits and is_mixed else ""
    yield f"{share}{loneliest} are furthest from any other {study.noun}."


def _correlations(study: Study) -> Iterator[str]:
    tests = {row["comparison"]: row for row in study.rows(correlations.MANTEL)}
    sentences = [
        study.worded(_correlation(tests[comparison], subject, noun))
        for comparison, subject, noun in (
            ("emb_geo", "Languages that lie nearer each other", "geography"),
            ("emb_lex", "Languages with more similar vocabulary", "vocabulary"),
        )
        if comparison in tests
    ]
    for row in study.rows(correlations.TERMS)[:1]:
        if (row["model_permutation_p"] or 1) < SIGNIFICANT:
            sentences.append(
                f"The two account for {row['adjusted_r_squared']:.0%} of the variation in "
                f"speech distance ({p_is(row['model_permutation_p'])})."
            )
    if sentences:
        yield " ".join(sentences)


def _correlation(test: Row, subject: str, noun: str) -> str:
    evidence = f"({filled('r = {r:.2f}', test)}, {p_is(test['mantel_p'])})"
    if test["mantel_p"] >= SIGNIFICANT:
        return f"Speech distance shows no clear link with {noun} {evidence}."
    return f"{subject} tend to sound {'more' if test['r'] > 0 else 'less'} alike {evidence}."


def _tree(study: Study) -> Iterator[str]:
    for row in study.rows(trees.AGREEMENT):
        if row["tree"] == "overall":
            how = "is" if row["permutation_p"] < SIGNIFICANT else "is not clearly"
            yield (
                f"The dendrogram {how} closer to Glottolog's classification than chance "
                f"({p_is(row['permutation_p'])}; {row['agreement']:.0%} of triplets against "
                f"{row['chance_agreement']:.0%})."
            )


def _support(study: Study) -> Iterator[str]:
    nodes = study.rows(trees.NODES, tree="overall")
    if supports := [node["support"] for node in nodes if node["support"] is not None]:
        firm = sum(support >= trees.WELL_SUPPORTED for support in supports)
        yield (
            f"Of the {len(supports)} groups in the tree, {firm} would probably recur with other "
            "speakers."
        )


def _controlled(study: Study) -> dict[str, Row]:
    """Each measure's row under the most controls that it has."""
    return {row["measure"]: row for row in study.rows(controls.CONTROLLED)}


def _is_linked(row: Row) -> bool:
    return row["r"] > 0 and row["permutation_p"] < SIGNIFICANT


def _evidence(row: Row) -> str:
    return filled("r = {r:.2f}, ", row) + p_is(row["permutation_p"])


def _controls(study: Study) -> Iterator[str]:
    rows, sentences = _controlled(study), []
    if (row := rows.get("geographic_km")) and row["controlled_for"]:
        given = joined(
            [name.replace("training", "the encoder's training") for name in row["controlled_for"]]
        )
        verdict = "holds" if _is_linked(row) else "is not clear"
        sentences.append(f"The link with geography {verdict} given {given} ({_evidence(row)}).")
    causes = [
        f"if {how} ({_evidence(rows[measure])})"
        for measure, how in (
            ("training", "the encoder was trained on neither"),
            ("recording", "they were recorded alike"),
        )
        if measure in rows and _is_linked(rows[measure])
    ]
    if causes:
        sentences.append(f"Two {study.nouns} also come closer {', and '.join(causes)}.")
    if sentences:
        yield " ".join(sentences)


def _other_measures(study: Study) -> Iterator[str]:
    rows = [row for name, row in _controlled(study).items() if name not in SAID_ELSEWHERE]
    for words, is_linked in (("also goes with", True), ("shows no clear link with", False)):
        found = [
            f"{title_of(r['measure'])} ({_evidence(r)})" for r in rows if _is_linked(r) == is_linked
        ]
        if found:
            yield f"Given the controls, sounding alike {words} {joined(found)}."


def _doubts(study: Study) -> Iterator[str]:
    warnings = study.rows(robustness.QUALITY)
    found = []
    if warnings:
        warned = counted(len({row["language"] for row in warnings}), study.noun)
        commonest = mode(row["finding"] for row in warnings)
        found.append(f"Warnings about the sample apply to {warned}, most often “{commonest}”.")
    if n_strays := sum(row["n_strays"] for row in study.rows(robustness.RECORDINGS)):
        found.append(f"{counted(n_strays, 'clip')} did not belong with the rest.")
    if found:
        yield " ".join(found)


def _space(study: Study) -> Iterator[str]:
    space = study.space
    if any(row["lda_cosine"] is not None for row in study.rows(distances.CLOSEST)):
        yield f"Speech distance runs from 0 to 2, and belongs to the space {space.name}. " + (
            f"No other {study.noun} moves it, but another encoder gives other numbers."
            if space.centre == "atlas"
            else f"Other {study.nouns} or another encoder give other numbers."
        )
    if others := [row["encoder"] for row in study.rows(OTHER_ENCODERS)]:
        yield f"The warehouse also has {joined(others)}, which `isophone report --encoder` shows."


def _coverage(study: Study) -> Iterator[str]:
    areas = [row["macroarea"] for row in study.analysed]
    # With many of unknown origin, "none from Africa" could be false.
    is_known = len(areas) >= ENOUGH_TO_GENERALISE and areas.count(None) < len(areas) / 10
    if is_known and study.space.unit == "language" and (thin := thin_regions(study.analysed)):
        yield f"The study hardly covers the indigenous languages of {thin}."
    for column, what in (("latitude", "coordinates"), ("asjp_doculect", "a word list")):
        if names := [row["name"] for row in study.analysed if row[column] is None]:
            yield f"Without {what}, and so left out of the tests that need that: {joined(names)}."


def _training(study: Study) -> Iterator[str]:
    if names := [row["name"] for row in study.analysed if row["is_trained"] is False]:
        yield (
            f"The encoder was not trained on {counted(len(names), study.noun)} here, marked * in "
            f"the trees and the network: {joined(names)}."
        )


def _stability(study: Study) -> Iterator[str]:
    if rows := study.rows(robustness.STABILITY):
        largest = max(rows, key=lambda row: row["sample_size"])
        yield filled(
            study.worded("With {sample_size} clips of each language, disjoint samples agree on a ")
            + study.worded("language's distances at r = {mean:.2f} on average."),
            largest,
        )


def _notes(study: Study) -> Iterator[str]:
    core = ("language_distances", "languages", "clips")
    yield from (n["note"] for n in study.notes if n["relation"] in core and not n["is_empty"])
