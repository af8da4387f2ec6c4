"""Which views there are, and in what order. The page and the figure files both follow it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from isophone.base.errors import IsophoneError
from isophone.base.progress import listed
from isophone.report.figures import (
    controls,
    correlations,
    dialects,
    distances,
    network,
    robustness,
    space,
    trees,
    world,
)
from isophone.report.figures.placed import PlacedSet, between_sets, placed_sets
from isophone.report.source import View
from isophone.report.study import Study


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    views: list[View]


@dataclass(frozen=True)
class Contents:
    placed: list[PlacedSet]
    between_sets: list[View]
    sections: list[Section]

    @cached_property
    def views(self) -> dict[str, View]:
        """Every view, by a name that is its own and is safe in a file name or an address."""
        views = [*self.between_sets, *(view for one in self.placed for view in one.views)]
        views += [view for section in self.sections for view in section.views]
        return dict(zip(_slugs(view.topic.name for view in views), views, strict=True))


def contents_of(study: Study) -> Contents:
    sections = _sections(study) if study.languages else []
    return Contents(placed_sets(study), between_sets(study), sections)


def chosen_views(views: dict[str, View], names: Sequence[str]) -> dict[str, View]:
    if unknown := [name for name in names if name not in views]:
        raise IsophoneError(
            f"There is no {unknown[0]!r} here. Choose from: {listed(list(views), 60)}."
        )
    return {name: view for name, view in views.items() if not names or name in names}


def _sections(study: Study) -> list[Section]:
    is_local = dialects.is_dialect_study(study)
    return [
        *([Section("maps", "Dialect maps", dialects.maps(study))] if is_local else []),
        Section(
            "distances",
            "Distances",
            [
                distances.closest(study),
                distances.surprises(study),
                distances.heat_map(study),
                *([] if is_local else [world.world_map(study)]),
                space.scatter(study),
                distances.profiles(study),
            ],
        ),
        Section(
            "trees",
            "Trees and networks",
            [
                trees.overall(study),
                network.neighbor_net(study),
                trees.agreement(study),
                *trees.families(study),
            ],
        ),
        Section(
            "why",
            "Why they sound alike",
            [
                controls.overview(study),
                controls.variance(study),
                controls.every_control(study),
                controls.prosody(study),
                correlations.by_group(study),
                correlations.mantel(study),
                correlations.regression(study),
                correlations.terms(study),
                correlations.by_dimensions(study),
            ],
        ),
        Section(
            "trust",
            "How far to trust it",
            [
                robustness.quality(study),
                robustness.recordings(study),
                robustness.stability(study),
                trees.consensus(study),
                space.histograms(study),
                *robustness.encoders(study),
                robustness.samples(study),
            ],
        ),
    ]


def _slugs(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    slugs = []
    for name in names:
        slug = re.sub(r"[\W_]+", "-", name.lower()).strip("-")[-60:]
        seen[slug] += 1
        slugs.append(slug if seen[slug] == 1 else f"{slug}_{seen[slug]}")
    return slugs
