"""How well `place` hears the language and not the recording.

    python benchmarks/placement_scorecard.py DATA_FOLDER [ENCODER] [--db WAREHOUSE]

The atlas's recordings go through `Warehouse.place`, with an atlas and a space that lack their
corpus, and then their language. Only the half of the languages on which nothing was tuned is
scored. The field word lists and the donors of Punjabi then go through it with the shipped atlas.
A warehouse that is named keeps the vectors for the next run.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from common_voice_atlas import atlas_without, calibrate, default_atlas, ingest_as_atlas
from scipy.stats import binomtest, pearsonr

from isophone import Warehouse
from isophone.ingest.atlases.built_in import atlas_named
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.ingest.store.connection import reading
from isophone.place.result import PlaceResult
from isophone.place.verdict import CLOSE, LOOSE, NOTHING_CLOSE, chance_of_family, verdict_of
from isophone.warehouse.facts import language_facts
from isophone.warehouse.spaces import FEWEST_SECONDS, atlas_space
from isophone.warehouse.tables import Row

EARTH_KM = 6371.0088
HALF_A_MINUTE = {"common_voice": 7, "fleurs": 3}  # sentences


@dataclass(frozen=True)
class Outcome:
    own: Row  # the facts of the set's language
    ranking: list[Row]
    verdict: str
    chance: float | None

    @property
    def is_right(self) -> bool:
        return bool(self.ranking) and self.ranking[0]["subfamily"] == self.own["subfamily"]

    @property
    def km(self) -> float:
        """By the spherical law of cosines."""
        y, x = np.radians([self.own["latitude"], self.own["longitude"]])
        v, u = np.radians([self.ranking[0][f"neighbor_{s}"] for s in ("latitude", "longitude")])
        return EARTH_KM * np.arccos(
            min(np.sin(y) * np.sin(v) + np.cos(y) * np.cos(v) * np.cos(x - u), 1)
        )

    def among_others(self, weights: Row) -> "Outcome":
        """As if the references lacked its language, which would move no other distance."""
        others = [row for row in self.ranking if row["neighbor"] != self.own["language"]]
        if len(others) == len(self.ranking) or self.chance is None:
            return Outcome(self.own, others, self.verdict, self.chance)
        chance = chance_of_family(others, weights)
        return Outcome(self.own, others, verdict_of(chance, FEWEST_SECONDS), chance)


def outcomes_of(warehouse: Warehouse, result: PlaceResult) -> list[Outcome]:
    sets, rows = result.placed_sets.to_pylist(), result.placements.to_pylist()
    with reading(warehouse.path) as con:
        facts = language_facts(con, [about["language"] for about in sets])
    return [
        Outcome(
            facts[about["language"]] | about,
            [row for row in rows if row["language"] == about["language"]],
            about["verdict"],
            about["p_family"],
        )
        for about in sets
    ]


def rate(results: Sequence[bool]) -> str:
    """With Wilson's 90% interval."""
    if not results:
        return "none"
    low, high = binomtest(int(sum(results)), len(results)).proportion_ci(0.9, "wilson")
    return f"{sum(results)} of {len(results)} ({low:.0%} to {high:.0%})"


def print_scores(title: str, outcomes: list[Outcome]) -> None:
    """A set that gets no ranking counts as having missed its kin."""
    ranked = [one for one in outcomes if one.ranking]
    hub, count = Counter(one.ranking[0]["neighbor"] for one in ranked).most_common(1)[0]
    kin = [
        one.is_right
        for one in outcomes
        if not one.ranking or any(row["subfamily"] == one.own["subfamily"] for row in one.ranking)
    ]
    print(
        f"  {title}, {len(outcomes)} sets, {len(outcomes) - len(ranked)} with no ranking: "
        f"kin {rate(kin)}; {np.median([one.km for one in ranked]):,.0f} km; hub {count} ({hub})"
    )
    for verdict in (CLOSE, LOOSE, NOTHING_CLOSE):
        if own := [one for one in ranked if one.verdict == verdict]:
            stated = np.mean([one.chance or 0 for one in own])
            print(f"    {verdict}: right {rate([o.is_right for o in own])}, stated {stated:.0%}")


def placed(
    warehouse: Warehouse, speech: Path, corpus: str, encoder: str, most: int | None = None
) -> Iterator[Outcome]:
    result = warehouse.place(
        speech / corpus / "manifest.csv", encoder=encoder, max_clips_per_language=most
    )
    for one in outcomes_of(warehouse, result):
        is_scored = not calibrate.is_for_tuning(one.own["language"])
        if is_scored and one.own["duration_s"] >= FEWEST_SECONDS:
            is_apart = one.own["is_contact"] or one.own["is_isolate"]
            yield Outcome(one.own | {"is_apart": is_apart}, one.ranking, one.verdict, one.chance)


def score_atlas(warehouse: Warehouse, speech: Path, encoder: str) -> None:
    atlas, weights = atlas_named(encoder), atlas_space(default_atlas(encoder)).tuned["verdict"]
    corpora, languages = (atlas.clips[name].to_numpy() for name in ("corpus", "language"))
    whole: list[Outcome] = []
    short: list[Outcome] = []
    new: list[Outcome] = []
    for corpus in np.unique(corpora):
        with atlas_without(encoder, corpora == corpus):
            if corpus in HALF_A_MINUTE:
                short += placed(warehouse, speech, corpus, encoder, HALF_A_MINUTE[corpus])
            whole += placed(warehouse, speech, corpus, encoder)
    for fold in range(calibrate.FOLDS):
        is_out = np.isin(languages, np.unique(languages)[fold :: calibrate.FOLDS])
        with atlas_without(encoder, is_out):
            ingest_as_atlas(warehouse, atlas.only(is_out), place_only=True)
            found = (
                one for c in np.unique(corpora) for one in placed(warehouse, speech, c, encoder)
            )
            new += (one for one in found if one.own["language"] in languages[is_out])
    for title, outcomes in {
        "Without the corpus": whole,
        "Cut to 30 s": short,
        "Without the language": new,
    }.items():
        print(title)
        for group, is_apart in {"all": False, "creoles and isolates": True}.items():
            if own := [
                o.among_others(weights) for o in outcomes if bool(o.own["is_apart"]) == is_apart
            ]:
                print_scores(group, own)
        inside = [o for o in outcomes if any(r["neighbor"] == o.own["language"] for r in o.ranking)]
        if outcomes is not new:
            is_found = [o.ranking[0]["neighbor"] == o.own["language"] for o in inside]
            print(f"  finds itself {rate(is_found)}")


def score_word_lists(warehouse: Warehouse, speech: Path, encoder: str) -> None:
    outcomes = outcomes_of(
        warehouse, warehouse.place(speech / "words/manifest.csv", encoder=encoder)
    )
    print_scores("Word lists", [o for o in outcomes if not o.own["is_contact"]])


def score_donors(warehouse: Warehouse, data: Path, encoder: str) -> None:
    with (data / "oracles/donor_gains.csv").open(encoding="utf-8", newline="") as file:
        gains = {row["donor"]: float(row["percent_gain"]) for row in csv.DictReader(file)}
    with TemporaryDirectory() as folder:
        for corpus in ("common_voice", "fleurs"):
            # A manifest of Punjabi alone keeps its speakers.
            rows = duckdb.read_csv(str(data / "speech" / corpus / "manifest.csv"))
            own = rows.filter("language = 'pan'").select("path, language, speaker").fetchall()
            with (manifest := Path(folder, f"{corpus}.csv")).open(
                "w", encoding="utf-8", newline=""
            ) as file:
                lines = [(data.resolve() / "speech" / corpus / path, *rest) for path, *rest in own]
                csv.writer(file).writerows([("path", "language", "speaker"), *lines])
            found = warehouse.place(manifest, encoder=encoder, donors=list(gains)).placements
            pairs = [(-row["distance"], gains[row["neighbor"]]) for row in found.to_pylist()]
            test = pearsonr(*np.transpose(pairs))
            low, high = test.confidence_interval(0.9)
            r = f"{test.statistic:.2f} ({low:.2f} to {high:.2f})"
            print(f"  {len(pairs)} donors, Punjabi of {corpus}: r = {r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("encoder", nargs="?", default=DEFAULT_ENCODER)
    parser.add_argument("--db", type=Path)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        shipped = Warehouse(Path(folder, "shipped.duckdb"))
        score_word_lists(shipped, given.data / "speech", given.encoder)
        score_donors(shipped, given.data, given.encoder)
        trials = Warehouse(given.db or Path(folder, "trials.duckdb"))
        score_atlas(trials, given.data / "speech", given.encoder)


if __name__ == "__main__":
    main()
