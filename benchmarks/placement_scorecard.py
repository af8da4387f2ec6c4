"""How well `place` hears the language and not the recording.

    python benchmarks/placement_scorecard.py DATA_FOLDER [ENCODER [VECTOR]]

The atlas's languages are placed without their corpus, and without their language. Only the half on
which nothing was tuned is scored. The field word lists then go through the real command.
"""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import binomtest

from isophone import Warehouse
from isophone.ingest.atlases.built_in import atlas_named, limits_of
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.warehouse.placement.verdict import CLOSE, LOOSE, NOTHING_CLOSE, Limits, match_of
from isophone.warehouse.study.atlas import BuiltInAtlas, vector_choices
from isophone.warehouse.tables import Row

sys.path.append(str(Path(__file__).parents[1] / "scripts/atlas"))
import trials

EARTH_KM = 6371.0088
CONTACT_WORD_LISTS = {"kea"}


@dataclass(frozen=True)
class Outcome:
    own: Row  # the facts of the set's language
    ranking: list[Row]
    verdict: str

    @property
    def is_right(self) -> bool:
        return self.ranking[0]["subfamily"] == self.own["subfamily"]

    @property
    def has_kin(self) -> bool:
        return any(row["subfamily"] == self.own["subfamily"] for row in self.ranking)

    @property
    def km(self) -> float:
        """By the spherical law of cosines."""
        (y, x), (v, u) = (
            np.radians([one["latitude"], one["longitude"]]) for one in (self.own, self.ranking[0])
        )
        cosine = np.sin(y) * np.sin(v) + np.cos(y) * np.cos(v) * np.cos(x - u)
        return EARTH_KM * np.arccos(min(cosine, 1))


def rate(results: Sequence[bool]) -> str:
    """With Wilson's 90% interval."""
    if not results:
        return "none"
    low, high = binomtest(int(sum(results)), len(results)).proportion_ci(0.9, "wilson")
    return f"{sum(results)} of {len(results)} ({low:.0%} to {high:.0%})"


def print_among_others(title: str, outcomes: list[Outcome]) -> None:
    if not outcomes:
        return
    hub, count = Counter(one.ranking[0]["neighbor"] for one in outcomes).most_common(1)[0]
    kms = [one.km for one in outcomes]
    medians = np.median(np.random.default_rng(0).choice(kms, (2000, len(kms))), axis=1)
    low, high = np.quantile(medians, [0.05, 0.95])
    kin = rate([one.is_right for one in outcomes if one.has_kin])
    print(
        f"  {title}, {len(outcomes)} sets: kin {kin}; "
        f"{np.median(kms):,.0f} km ({low:,.0f} to {high:,.0f}); hub {count} ({hub})"
    )
    for verdict in (CLOSE, LOOSE, NOTHING_CLOSE):
        print(
            f"    {verdict}: right {rate([o.is_right for o in outcomes if o.verdict == verdict])}"
        )


def print_own(title: str, outcomes: list[Outcome]) -> None:
    """Of the sets whose own language is a reference."""
    inside = [o for o in outcomes if any(r["neighbor"] == o.own["language"] for r in o.ranking)]
    print(
        f"  {title}: finds itself "
        f"{rate([o.ranking[0]['neighbor'] == o.own['language'] for o in inside])}; "
        f"close match {rate([o.verdict == CLOSE for o in inside])}, "
        f"right {rate([o.is_right for o in inside if o.verdict == CLOSE])}"
    )


def groups(atlas: BuiltInAtlas, facts: dict[str, Row]) -> dict[str, Callable[[trials.Trial], bool]]:
    trained, contact = trials.trained_languages(atlas), trials.contact_languages(atlas)
    apart = contact | {key for key, row in facts.items() if row["is_isolate"]}

    def is_trained(trial: trials.Trial) -> bool:
        return bool({trial.language, facts[trial.language]["base_language"]} & trained)

    def is_ordinary(trial: trials.Trial) -> bool:
        return not trial.is_short and trial.language not in apart

    return {
        "all": is_ordinary,
        "trained on": lambda trial: is_ordinary(trial) and is_trained(trial),
        "not trained on": lambda trial: is_ordinary(trial) and not is_trained(trial),
        "cut to 30 s": lambda trial: trial.is_short and trial.language not in apart,
        "creoles and isolates": lambda trial: not trial.is_short and trial.language in apart,
    }


def score_atlas(atlas: BuiltInAtlas, facts: dict[str, Row]) -> None:
    limits = Limits(**limits_of(atlas.encoder)[atlas.vector])

    def outcome(trial: trials.Trial) -> Outcome:
        verdict = match_of(trial.ranking, limits, trial.evidence)
        return Outcome(facts[trial.language], trial.ranking, verdict)

    for protocol in (trials.without_each_corpus, trials.without_each_language):
        print(protocol.__name__.replace("_", " ").capitalize())
        scored = [t for t in protocol(atlas, facts) if not trials.is_for_tuning(t.language)]
        for title, belongs in groups(atlas, facts).items():
            group = list(filter(belongs, scored))
            print_among_others(title, [outcome(trial.among_others()) for trial in group])
            if protocol is trials.without_each_corpus:
                print_own(title, list(map(outcome, group)))


def score_word_lists(words: Path, encoder: str) -> None:
    with TemporaryDirectory() as folder:
        warehouse = Warehouse(Path(folder, "words.duckdb"))
        result = warehouse.place(words / "manifest.csv", encoder=encoder)
        facts = trials.language_facts(warehouse.path)
    rows, outcomes = result.placements.to_pylist(), []
    for about in result.placed_sets.to_pylist():
        language = about["language"]
        ranking = [facts[row["neighbor"]] | row for row in rows if row["language"] == language]
        print(f"  {language}: {ranking[0]['neighbor']}, {about['verdict']}")
        if language not in CONTACT_WORD_LISTS:
            outcomes.append(Outcome(facts[language], ranking, about["verdict"]))
    print_among_others("Word lists", outcomes)


def main(data: str, encoder: str = DEFAULT_ENCODER, vector: str | None = None) -> None:
    atlas = BuiltInAtlas(encoder, vector or vector_choices(atlas_named(encoder).vectors)[-1])
    score_atlas(atlas, trials.language_facts())
    if vector is None:
        score_word_lists(Path(data, "speech/words"), encoder)


if __name__ == "__main__":
    main(*sys.argv[1:])
