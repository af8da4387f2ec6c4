"""The Python API. Methods import their work when called, so that importing isophone is quick."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isophone.base.errors import IsophoneError
from isophone.ingest.options import IngestOptions

if TYPE_CHECKING:
    import pyarrow as pa

    from isophone.ingest.steps.summary import IngestSummary
    from isophone.place.result import PlaceResult
    from isophone.warehouse.matrix import DistanceMatrix
    from isophone.warehouse.status import Status

Location = str | os.PathLike[str]


class Warehouse:
    """A warehouse file, made by the first ingest. No lock is held between calls.

    Expected failures raise `IsophoneError`.
    """

    def __init__(self, path: Location | None = None) -> None:
        self.path = Path(path or os.environ.get("ISOPHONE_DB", "isophone.duckdb")).absolute()

    def __repr__(self) -> str:
        return f"Warehouse({str(self.path)!r})"

    def ingest(self, corpus: Location, **options: Any) -> IngestSummary:
        """Embed what is new in a corpus. The options are the fields of `IngestOptions`."""
        from isophone.ingest.pipeline import ingest_audio

        return ingest_audio(self.path, Path(corpus), IngestOptions(**options))

    def ingest_embeddings(
        self, file: Location, encoder: str, name: str | None = None, encoding: str | None = None
    ) -> IngestSummary:
        from isophone.ingest.precomputed import ingest_embeddings
        from isophone.ingest.tables.text_files import with_encoding

        return with_encoding(encoding).run(ingest_embeddings, self.path, Path(file), encoder, name)

    def ingest_atlas(
        self, encoder: str | None = None, *, file: Location | None = None, place_only: bool = False
    ) -> IngestSummary:
        """An atlas file, or with none the built-in atlas. `place_only` keeps it from the study."""
        from isophone.ingest.atlas_import import ingest_atlas

        return ingest_atlas(self.path, Path(file) if file else None, encoder, place_only)

    def ingest_glottolog(self, release: Location | None = None) -> str:
        """A CLDF folder or zip. With none, the pinned release is downloaded."""
        from isophone.ingest.reference_data import ingest_glottolog

        return ingest_glottolog(self.path, Path(release) if release else None)

    def ingest_asjp(self, release: Location | None = None) -> str:
        """A CLDF folder or zip. With none, the pinned release is downloaded."""
        from isophone.ingest.reference_data import ingest_asjp

        return ingest_asjp(self.path, Path(release) if release else None)

    def ingest_overrides(self, file: Location, encoding: str | None = None) -> str:
        from isophone.ingest.reference_data import ingest_overrides
        from isophone.ingest.tables.text_files import with_encoding

        return with_encoding(encoding).run(ingest_overrides, self.path, Path(file))

    def ingest_typology(self, path: Location, name: str, encoding: str | None = None) -> str:
        """A CLDF StructureDataset, or a table of languages by features."""
        from isophone.ingest.reference_data import ingest_measure
        from isophone.ingest.tables.text_files import with_encoding

        return with_encoding(encoding).run(ingest_measure, self.path, Path(path), name, True)

    def ingest_distances(self, file: Location, name: str, encoding: str | None = None) -> str:
        """A square table, or a row for each pair of languages."""
        from isophone.ingest.reference_data import ingest_measure
        from isophone.ingest.tables.text_files import with_encoding

        return with_encoding(encoding).run(ingest_measure, self.path, Path(file), name, False)

    def build(self, **settings: Any) -> None:
        """Build the marts, as in `build(recipe="paper", seed=1)`."""
        from isophone.warehouse.build import build

        build(self.path, settings)

    def repeat(self, study: Location) -> list[str]:
        """Build with the settings in a file from `export study`, and return what differs."""
        from isophone.warehouse.repeating import repeat_study

        return repeat_study(self.path, Path(study))

    def place(
        self,
        recordings: Location,
        *,
        encoder: str | None = None,
        plot: Location | None = None,
        report: Location | None = None,
        with_audio: bool = False,
        maps: bool = False,
        donors: Sequence[str] = (),
        **options: Any,
    ) -> PlaceResult:
        """Rank the reference languages for each set of recordings. It needs no build.

        `maps` adds t-SNE coordinates, and `plot` draws them. `report` writes a plain page,
        and `with_audio` puts some of your own clips in it.
        `donors` keeps only those languages in the ranking. Other options are as for `ingest`.
        """
        from isophone.place.result import place

        chosen = IngestOptions(encoder, **options)
        if with_audio and not report:
            raise IsophoneError("--with-audio puts clips in the page, so give --report FILE too.")
        if plot:
            from isophone.report.files import check_plot_path, plot_placement

            check_plot_path(Path(plot))
        if report:
            from isophone.report.handout import check_page_path, write_handout

            check_page_path(Path(report))
        result = place(self.path, Path(recordings), chosen, maps or bool(plot), donors)
        if plot:
            plot_placement(result, Path(plot))
        if report:
            write_handout(self.path, result, Path(report), with_audio)
        return result

    def sql(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] | None = None
    ) -> pa.Table:
        """A read-only query, with `?` or `$name` parameters. Of several, the last result."""
        from isophone.warehouse.query import run_query

        return run_query(self.path, query, lambda rows: rows.to_arrow_table(), parameters)[-1]

    def distance_matrix(
        self, measure: str = "lda_cosine", encoder: str | None = None, languages: Sequence[str] = ()
    ) -> DistanceMatrix:
        """A labelled square matrix of any measure of the study. Missing is NaN."""
        from isophone.warehouse.matrix import distance_matrix

        return distance_matrix(self.path, measure, encoder, languages)

    def export(self, form: str, out: Location, **options: Any) -> list[Path]:
        """Write files for another tool. The options are those of `isophone export`."""
        from isophone.exports import export

        return export(self.path, form, Path(out), **options)

    def report(
        self,
        out: Location | None = None,
        *,
        encoder: str | None = None,
        include_private: bool = False,
        with_audio: bool = False,
    ) -> Path:
        """Write the HTML report, by default beside the warehouse. `with_audio` adds voices."""
        from isophone.report.page import write_report

        file = Path(out) if out else self.path.with_name(f"{self.path.stem}-report.html")
        write_report(self.path, file, encoder, include_private, with_audio)
        return file

    def status(self, details: bool = True) -> Status:
        from isophone.warehouse.status import status

        return status(self.path, details)

    def remove(
        self, *, language: str | None = None, corpus: str | None = None, speaker: str | None = None
    ) -> None:
        """Take recordings out for good, without asking, and rebuild the marts."""
        from isophone.ingest.store.removal import Removal
        from isophone.warehouse.removal import remove_and_rebuild

        remove_and_rebuild(self.path, Removal(language, corpus, speaker))

    def remove_measure(self, name: str) -> None:
        """Take out ingested typology or distances for good, and rebuild the marts."""
        from isophone.ingest.store.removal import Removal
        from isophone.warehouse.removal import remove_and_rebuild

        remove_and_rebuild(self.path, Removal(measure=name))
