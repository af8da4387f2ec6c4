"""What the encoder's own classifier takes a language for (Dang et al. 2025, section 4.2)."""

from collections.abc import Iterator, Sequence

import numpy as np
from duckdb import DuckDBPyConnection as Connection

from isophone.analytics.arrays import Floats, Mask, encode
from isophone.ingest.atlases.built_in import atlas_named
from isophone.warehouse.atlas import atlas_clips, with_atlas
from isophone.warehouse.clips import Clips, read_clips
from isophone.warehouse.facts import language_facts
from isophone.warehouse.tables import Row, rows_of, where

PROBABILITIES = """
    select encoder, role, language, clip_id, null as person, probabilities as vector
    from raw.clips inner join raw.predictions using (clip_id)
"""
COLUMNS = (
    "encoder varchar, role varchar, language varchar, predicted_language varchar, "
    "predicted_name varchar, n_clips integer, rate double, mean_probability double, "
    "base_rate double, is_own_label boolean"
)


class Confusions:
    """Rates for one encoder, each beside the rate of that label on the other references."""

    def __init__(self, con: Connection, encoder: Row) -> None:
        self._encoder = name = encoder["encoder"]
        labels = where(con.table("raw.encoder_labels"), encoder=name).order("position")
        outputs = [row["language"] for row in rows_of(labels)]
        self._labels, self._label_of_output = sorted(set(outputs)), encode(outputs)
        references, self._sets = (
            read_clips(where(con.sql(PROBABILITIES), encoder=name, role=role))
            for role in ("reference", "query")
        )
        if encoder["atlas"]:
            atlas = atlas_named(encoder["atlas"])
            references = with_atlas(references, atlas_clips(atlas, atlas.probabilities))
        self._facts = language_facts(con, {*outputs, *references.names, *self._sets.names})
        self._reference_names = np.array(references.names, object)
        self._reference_rates = (
            self._rates(references) if len(references) else np.zeros((0, len(self._labels)))
        )
        self._is_own = self._own_labels(references.names)

    def of_sets(self, names: Sequence[str]) -> Iterator[Row]:
        return self.rows("query", self._sets[np.isin(self._sets.languages, names)])

    def rows(self, role: str, clips: Clips, unit: str = "language") -> Iterator[Row]:
        """The values of another unit are no language codes, so no label is their own."""
        if not len(clips):
            return
        rates = self._rates(clips)
        is_own = self._own_labels(clips.names) if unit == "language" else np.zeros_like(rates, bool)
        is_reference = role == "reference" and unit == "language"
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
                    "predicted_name": self._facts[self._labels[label]]["name"],
                    "n_clips": round(rates[code, label] * sizes[code]),
                    "rate": rates[code, label],
                    "mean_probability": min(means[label], 1),
                    # A placed set's label must not change its numbers.
                    "base_rate": self._base_rate(label, language if is_reference else None),
                    "is_own_label": is_own[code, label],
                }

    def _rates(self, clips: Clips) -> Floats:
        rates = np.zeros((len(clips.names), len(self._labels)))
        np.add.at(rates, (clips.codes, self._label_of_output[clips.vectors.argmax(axis=1)]), 1)
        return rates / rates.sum(axis=1, keepdims=True)

    def _own_labels(self, languages: list[str]) -> Mask:
        """Languages x labels: whether the label is the right answer."""
        pairs = [(key, self._facts[key]["base_language"]) for key in languages]
        is_own = [[label in pair for label in self._labels] for pair in pairs]
        return np.array(is_own, bool).reshape(len(languages), len(self._labels))

    def _base_rate(self, label: int, language: str | None) -> float | None:
        others = ~self._is_own[:, label] & (self._reference_names != language)
        return float(self._reference_rates[others, label].mean()) if others.any() else None
