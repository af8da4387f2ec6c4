"""The rule for a verdict and its wording, on rankings that are written out by hand."""

import pytest

from isophone.ingest.atlases.built_in import calibration
from isophone.place.verdict import chance_of_family, verdict_of
from isophone.place.wording import coverage_caveats, summary_of

WEIGHTS = calibration()["spaces"]["whisper-small-fast"]["vectors"]["both"]["verdict"]


def ranking(*rows, reach=0.1):
    """Each row is a name, a family, a distance and a chance of being the nearest."""
    return [
        {
            "rank": rank,
            "neighbor_name": name,
            "family": {"Slavic": "Indo-European"}.get(family, family),
            "subfamily": family,
            "is_contact": False,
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
    ("rows", "reach", "seconds", "verdict"),
    [
        (SLAVIC, 0.05, 90, "close match"),
        (HUB, 0.05, 90, "loose match"),
        (SLAVIC, 0.2, 90, "loose match"),
        (SLAVIC, 0.05, 19, "too little audio"),
        ([("Czech", "Slavic", 0.75, 1), ("Dutch", "Germanic", 0.8, 0)], 0.1, 90, "nothing close"),
        ([("mine", None, 0.1, 1), *SLAVIC], 0.1, 90, "close match"),
    ],
)
def test_a_close_match_takes_a_lead_over_every_other_family(rows, reach, seconds, verdict):
    chance = chance_of_family(ranking(*rows, reach=reach), WEIGHTS)
    assert verdict_of(chance, seconds) == verdict


@pytest.mark.parametrize(
    ("verdict", "rows", "chance", "said"),
    [
        ("close match", SLAVIC, 0.85, "It sounds Slavic, and the chance that this is its branch"),
        ("close match", HUB, 0.999, "its family is over 99%: a close match."),
        ("loose match", HUB, 0.6, "is 60%: a loose match. The next is Cushitic."),
        ("nothing close", HUB, 0.3, "the nearest family is Bantu, and the chance that this is its"),
        ("uncalibrated", HUB, None, "The nearest family is Bantu, but nobody has measured"),
    ],
)
def test_the_first_sentence_gives_the_family_and_names_no_language(verdict, rows, chance, said):
    summary = summary_of(verdict, ranking(*rows), 60, chance)
    assert said in summary
    assert not any(name in summary for name, *_ in rows)


def test_creoles_do_not_count_as_covering_a_region():
    def language(family, macroarea):
        return {"family": family, "macroarea": macroarea, "is_genealogical": True}

    references = [language("Indo-European", area) for area in ("Eurasia", "Australia")] * 6
    references = [row | {"same_family": False} for row in references]
    region, family = coverage_caveats(references, language("Pama-Nyungan", "Australia"))
    assert "its own region, Australia (none)" in region
    assert family == "No reference is of its own family, Pama-Nyungan."
    assert len(list(coverage_caveats(references, language("Uralic", "Eurasia")))) == 1
    assert not list(coverage_caveats(references, {"macroarea": None, "is_genealogical": None}))
