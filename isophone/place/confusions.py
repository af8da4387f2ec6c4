"""What the encoder's own classifier takes a language for (Dang et al. 2025, section 4.2)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from duckdb import DuckDBPyConnection as Connection

from isophone.analytics.arrays import Floats, Mask, encode
from isophone.atlas import atlas_clips
from isophone.clips import Clips, read_clips
from isophone.lexicon import language_facts
from isophone.marts.tables import Row
from isophone.place.references import atlas_of, label_languages, with_atlas

COLUMNS = (
    "encoder varchar, role varchar, language varchar, predicted_language varchar, "
    "predicted_name varchar, n_clips integer, rate double, mean_probability double, "
    "base_rate double, is_own_label boolean"
)
PROBABILITIES = """
    select clip_id, language, person, probabilities as vector
    from raw.clips
    left join raw.speakers using (corpus, speaker)
    inner join raw.predictions using (clip_id)
    where encoder = $encoder and role = $role and ($language is null or language = $language)
"""


def probabilities(con: Connection, encoder: str, role: str, language: str | None = None) -> Clips:
    """Clips whose vectors are the probabilities of the encoder's labels."""
    parameters = {"encoder": encoder, "role": role, "language": language}
    return read_clips(con.sql(PROBABILITIES, params=parameters))


class Confusions:
    """Rates for one encoder, each beside the rate of that label on other languages."""

    def __init__(self, con: Connection, encoder: str) -> None:
        self._con, self._encoder = con, encoder
        outputs = label_languages(con, encoder)
        self._labels = sorted(set(outputs))
        self._label_of_output = encode(outputs)
        pool = probabilities(con, encoder, "reference")
        if atlas := atlas_of(con, encoder):
            pool = with_atlas(pool, atlas_clips(replace(atlas, vectors=atlas.probabilities)))
        self._pool_names = np.array(pool.names, object)
        self._pool_rates = self._rates(pool) if len(pool) else np.zeros((0, len(self._labels)))
        self._is_own = self._own_labels(pool.names)
        self._names = language_facts(con, self._labels)["name"].to_pylist()

    def rows(self, role: str, clips: Clips, unit: str = "language") -> Iterator[Row]:
        """The values of another unit are no language codes, so no label is their own."""
        rates = self._rates(clips)
        is_own = self._own_labels(clips.names) & (unit == "language")
        is_in_pool = role == "reference" and unit == "language"
        sizes = np.bincount(clips.codes)
        for code, language in enumerate(clips.names):
            means = np.bincount(self._label_of_output, clips.centroids[code])
            predicted = np.flatnonzero(rates[code])
            for label in predicted[np.lexsort((-means[predicted], -rates[code, predicted]))]:
                yield {
                    "encoder": self._encoder,
                    "role": role,
                    "language": language,
                    "predicted_language": self._labels[label],
                    "predicted_name": self._names[label],
                    "n_clips": round(rates[code, label] * sizes[code]),
                    "rate": rates[code, label],
                    "mean_probability": min(means[label], 1),
                    # A placed set's label must not change its numbers.
                    "base_rate": self._base_rate(label, language if is_in_pool else None),
                    "is_own_label": is_own[code, label],
                }

    def _rates(self, clips: Clips) -> Floats:
        rates = np.zeros((len(clips.names), len(self._labels)))
        np.add.at(rates, (clips.codes, self._label_of_output[clips.vectors.argmax(axis=1)]), 1)
        return rates / rates.sum(axis=1, keepdims=True)

    def _own_labels(self, languages: list[str]) -> Mask:
        """Languages x labels: whether the label is the right answer."""
        bases = language_facts(self._con, languages)["base_language"].to_pylist()
        pairs = zip(languages, bases, strict=True)
        is_own = [[label in pair for label in self._labels] for pair in pairs]
        return np.array(is_own, bool).reshape(len(languages), len(self._labels))

    def _base_rate(self, label: int, language: str | None) -> float | None:
        others = ~self._is_own[:, label] & (self._pool_names != language)
        return float(self._pool_rates[others, label].mean()) if others.any() else None
