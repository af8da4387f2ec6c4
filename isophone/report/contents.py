"""Which views there are, and in what order. The page and the figure files both follow it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from isophone.report.figures import (
    correlations,
    dialects,
    distances,
    network,
    robustness,
    space,
    trees,
    world,
)
from isophone.report.figures.placed import PlacedSet, placed_sets
from isophone.report.study import Study, View


@dataclass(frozen=True)
class Section:
    title: str
    views: list[View]


@dataclass(frozen=True)
class Contents:
    placed: list[PlacedSet]
    sections: list[Section]

    @property
    def views(self) -> dict[str, View]:
        """Every view, by a name that is its own and is safe in a file name or an address."""
        views = [view for one in self.placed for view in one.views]
        views += [view for section in self.sections for view in section.views]
        return dict(zip(_slugs(view.topic.name for view in views), views, strict=True))


def contents_of(study: Study, origin: str | None = None) -> Contents:
    return Contents(placed_sets(study), _sections(study, origin) if study.languages else [])


def _sections(study: Study, origin: str | None) -> list[Section]:
    is_local = dialects.is_dialect_study(study)
    return [
        *([Section("Dialect maps", dialects.maps(study, origin))] if is_local else []),
        Section(
            "Distances",
            [
                distances.closest(study),
                space.scatter(study),
                distances.heat_map(study),
                *([] if is_local else [world.world_map(study)]),
                distances.profiles(study),
            ],
        ),
        Section(
            "Trees and networks",
            [
                trees.overall(study),
                network.neighbor_net(study),
                trees.agreement(study),
                *trees.families(study),
            ],
        ),
        Section(
            "Geography and vocabulary",
            [
                correlations.mantel(study),
                correlations.by_group(study),
                correlations.regression(study),
                correlations.terms(study),
                correlations.by_dimensions(study),
            ],
        ),
        Section(
            "How far to trust it",
            [
                robustness.stability(study),
                trees.consensus(study),
                space.histograms(study),
                *robustness.encoders(study),
                robustness.quality(study),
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
