"""The rule for a verdict and its wording, on rankings that are written out by hand."""

import pytest

from isophone.warehouse.placement.verdict import Evidence, Limits, match_of
from isophone.warehouse.placement.wording import coverage_caveats, summary_of

LIMITS = Limits(lead=0.05, far=0.7)
PLENTY = Evidence(n_clips=12, duration_s=90, is_unusual=False)


def ranking(*rows, reach=0.1):
    """Each row is a name, a family, a distance and a chance of being the nearest."""
    return [
        {
            "rank": rank,
            "neighbor_name": name,
            "subfamily": family,
            "distance": distance,
            "distance_high": distance + reach,
            "p_nearest": chance,
        }
        for rank, (name, family, distance, chance) in enumerate(rows, 1)
    ]


SLAVIC = (
    ("Czech", "Slavic", 0.3, 0.6),
    ("Polish", "Slavic", 0.31, 0.4),
    ("Dutch", "Germanic", 0.5, 0),
)
HUB = ("Ganda", "Bantu", 0.3, 0.9), ("Somali", "Cushitic", 0.36, 0.1)


@pytest.mark.parametrize(
    ("rows", "reach", "evidence", "verdict"),
    [
        (SLAVIC, 0.1, PLENTY, "close match"),
        (HUB, 0.1, PLENTY, "loose match"),
        (SLAVIC, 0.2, PLENTY, "loose match"),
        (SLAVIC, 0.1, PLENTY._replace(is_unusual=True), "loose match"),
        (SLAVIC, 0.03, PLENTY._replace(is_unusual=True), "close match"),
        (SLAVIC, 0.03, PLENTY._replace(n_clips=2), "loose match"),
        (SLAVIC, 0.1, PLENTY._replace(duration_s=19), "too little audio"),
        ([("Czech", "Slavic", 0.75, 1), ("Dutch", "Germanic", 1, 0)], 0.1, PLENTY, "nothing close"),
        ([("mine", None, 0.1, 1), *SLAVIC], 0.1, PLENTY, "close match"),
    ],
)
def test_a_close_match_takes_a_lead_over_every_other_family(rows, reach, evidence, verdict):
    assert match_of(ranking(*rows, reach=reach), LIMITS, evidence) == verdict


@pytest.mark.parametrize(
    ("chances", "said"),
    [
        ([0.9, 0.1], "like A. The chance that A is the nearest is 90%."),
        ([0.19, 0.28, 0.01, 0.4, 0.12], "like one of these three: A, B or D. The chance that one "),
        ([0.1, 0.9], "like one of these two: A or B."),
        ([0.1] * 10, "like several languages, such as A, B or C. No one of them stands out."),
    ],
)
def test_the_summary_names_as_many_languages_as_may_be_the_nearest(chances, said):
    rows = ranking(*((chr(65 + n), None, 0.3, chance) for n, chance in enumerate(chances)))
    assert said in summary_of("close match", rows, 60)


def test_creoles_do_not_count_as_covering_a_region():
    def language(family, macroarea):
        return {"family": family, "macroarea": macroarea, "is_genealogical": True}

    references = [language("Indo-European", area) for area in ("Eurasia", "Australia")] * 6
    references = [row | {"same_family": False} for row in references]
    region, family = coverage_caveats(references, language("Pama-Nyungan", "Australia"))
    assert "its own region, Australia (none)" in region
    assert family == "No reference is of its own family, Pama-Nyungan."
    assert len(list(coverage_caveats(references, language("Uralic", "Eurasia")))) == 1
