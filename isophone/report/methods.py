"""A methods section to paste into a paper: what was done, with the build's own settings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from isophone.base.progress import counted
from isophone.base.templates import filled, joined
from isophone.ingest.measures.records import title_of
from isophone.ingest.store.sources import BUILT_IN_ATLAS
from isophone.place.wording import sample_of
from isophone.report.figures import controls, correlations, distances, network, robustness, trees
from isophone.report.figures.placed import PlacedSet
from isophone.report.study import Study
from isophone.warehouse.atlas import BOTH
from isophone.warehouse.spaces import (
    FEWEST_CLIPS,
    FEWEST_SECONDS,
    FEWEST_WORD_SECONDS,
    shrinkage_of,
)
from isophone.warehouse.tables import Row

# An encoder's `version` may begin with a folder of the user's, so only its fingerprint is taken.
SOURCES = """
    select kind, name, licence, citation,
        if(kind = 'encoder', regexp_extract(version, '[0-9a-f]{32}$'), version) as version,
        kind = 'corpus'
        and name in (select corpus from clips where encoder = $encoder and is_used) as is_studied
    from sources
    where kind in ('encoder', 'atlas', 'reference', 'software') or is_studied
        or kind = 'measure' and name in (select measure from controlled_correlations)
        -- An atlas may serve the placements alone.
        or kind = 'corpus' and sources.version = 'atlas' and exists (from placed_sets)
    order by kind, name
"""
CLIPS = """
    select count(*) as n_clips, count(*) filter (is_used) as n_used,
        count(*) filter (status = 'outlier') as n_outliers,
        count(*) filter (status = 'over the cap') as n_capped,
        count(*) filter (is_used and c.preparation = 'joined') as n_joined,
        count(*) filter (is_used and c.preparation = 'cut') as n_cut,
        count(*) filter (is_used and layout = 'embeddings') as n_imported,
        count(distinct person) as n_speakers,
        count(*) filter (person is null) as n_anonymous,
        case when count(c.duration_s) = count(*) then sum(c.duration_s) / 3600 end as hours
    from clips as c
    inner join main_intermediate.int_clips using (encoder, role, clip_id)
    inner join raw.corpora on (corpora.role, corpora.corpus) = (c.role, c.corpus)
    where encoder = $encoder and status in ('used', 'outlier', 'over the cap')
"""
PLACE_SOURCES = """
    select count(*) filter (has_given_place) as n_given, count(facts.latitude) as n_located
    from main_intermediate.int_language_facts
    inner join languages as facts using (language)
    where facts.is_analysed
"""
SPACE = (
    "select vector_name, n_discriminants, ignores_microphones from spaces where encoder = $encoder"
)
FID = "select max(fid_sample_size) as size from language_distances where encoder = $encoder"


MEASURES = {
    "phoible": "Phoneme inventories were compared by Jaccard's distance.",
    "wals": "WALS features were compared over those that both languages have.",
    "prosody": "Prosody was pitch range and movement, syllable rate and two measures of rhythm.",
}


class Verbatim(str):
    """A sentence with words of the user's in it, which must not be reworded."""


@dataclass(frozen=True)
class Work:
    """An entry for the references. A paragraph yields it after the sentence that cites it."""

    reference: str


BAGCI_2021 = Work(
    "Bagci, Bryant, Cetinkaya & Huson. 2021. Microbial phylogenetic context using "
    "phylogenetic outlines. Genome Biology and Evolution 13(9): evab213."
)
BRYANT_2004 = Work(
    "Bryant & Moulton. 2004. Neighbor-Net: An agglomerative method for the construction "
    "of phylogenetic networks. Molecular Biology and Evolution 21(2): 255–265."
)
DANG_2025 = Work(
    "Dang, Jeyaseelan, Ambikairajah & Sethu. 2025. Characterization of speech "
    "similarity between Australian Aboriginal and high-resource languages: A case study on "
    "Dharawal. arXiv 2509.01419."
)
FELSENSTEIN_1985 = Work(
    "Felsenstein. 1985. Phylogenies and the comparative method. The American Naturalist 125: 1–15."
)
TORO_2025 = Work(
    "Törö, Suni & Šimko. 2025. Neighbors and relatives: How do speech "
    "embeddings reflect linguistic connections across the world? PLOS ONE 20(8): e0330755. "
    "doi:10.1371/journal.pone.0330755."
)
WALTHER_2016 = Work(
    "Walther, Nili, Ejaz, Alink, Kriegeskorte & Diedrichsen. 2016. Reliability of dissimilarity "
    "measures for multi-voxel pattern analysis. NeuroImage 137: 188–200."
)
WICHMANN_2010 = Work(
    "Wichmann, Holman, Bakker & Brown. 2010. Evaluating linguistic distance measures. "
    "Physica A 389: 3632–3639."
)


@dataclass(frozen=True)
class Methods:
    paragraphs: list[str]
    references: list[str]


def methods(study: Study, placed: list[PlacedSet]) -> Methods:
    analyses = (
        [study.worded(one) if type(one) is str else one for one in part(study)]
        for part in (_space, _comparisons, _controls, _trees)
    )
    written: list[Sequence[str | Work]] = [[*_data(study)], *analyses] if study.analysed else []
    written.append([*_placements(study, placed)])
    paragraphs = [" ".join(one for one in part if one and isinstance(one, str)) for part in written]
    software = (row for row in study.rows(SOURCES) if row["kind"] == "software")
    paragraphs += [f"The analysis was run with isophone {row['version']}." for row in software]
    encoders = {study.space.encoder, *(one.about["encoder"] for one in placed)}
    used = encoders | {f"{encoder} atlas" for encoder in encoders}
    sources = [
        row["citation"].rstrip(".") + "." + filled(" Licence: {licence}.", row)
        for row in study.rows(SOURCES)
        if row["citation"] and (row["kind"] not in ("encoder", "atlas") or row["name"] in used)
    ]
    works = [one.reference for part in written for one in part if isinstance(one, Work)]
    return Methods(list(filter(None, paragraphs)), sorted({*sources, *works}))


def _data(study: Study) -> Iterator[str]:
    corpora = [_corpus(row) for row in study.rows(SOURCES) if row["is_studied"]]
    for clips in study.rows(CLIPS):
        groups = counted(len(study.analysed), study.noun)
        yield (
            f"We analysed {counted(clips['n_clips'], 'clip')}{filled(' ({hours:.2f} h)', clips)} "
            f"of {groups}{f' from {joined(corpora)}' if corpora else ''}."
        )
        yield study.worded(_speakers(clips))
        yield from _vectors(study, clips)
        yield study.worded(_selection(study, clips))


def _corpus(source: Row) -> str:
    if source["name"] == BUILT_IN_ATLAS:
        return "the isophone atlas"
    return f"the {'atlas' if source['version'] == 'atlas' else 'corpus'} “{source['name']}”"


def _speakers(clips: Row) -> str:
    if not clips["n_speakers"]:
        return "The speakers were unknown."
    rest = f", but for {counted(clips['n_anonymous'], 'clip')} of unknown speakers"
    known = counted(clips["n_speakers"], "known speaker")
    return f"They came from {known}{rest if clips['n_anonymous'] else ''}."


def _vectors(study: Study, clips: Row) -> Iterator[str]:
    encoder = study.space.encoder
    if clips["n_imported"] == clips["n_used"]:
        yield f"Each clip was represented by a vector computed beforehand with {encoder}."
        return
    if clips["n_joined"]:
        yield f"Single words were joined into utterances for {counted(clips['n_joined'], 'clip')}."
    if clips["n_cut"]:
        yield f"Long recordings were cut at pauses into {counted(clips['n_cut'], 'clip')}."
    vector = "".join(
        "the two vectors, end to end, of " if name == BOTH else f"the {name} vector of "
        for name in (row["vector_name"] for row in study.rows(SPACE))
    )
    yield (
        f"Each clip{' with audio' * bool(clips['n_imported'])} was resampled to 16 kHz, "
        "normalised to −23 LUFS and represented by "
        f"{vector}{_encoder(study, encoder)}."
    )


def _encoder(study: Study, encoder: str) -> str:
    rows = [
        row for row in study.rows(SOURCES) if (row["kind"], row["name"]) == ("encoder", encoder)
    ]
    details = [
        filled(form, row) for row in rows for form in ("{citation}", "fingerprint {version}")
    ]
    return f"{encoder} ({'; '.join(filter(None, details))})" if any(details) else encoder


def _selection(study: Study, clips: Row) -> str:
    settings = study.settings
    sentences = [
        filled("A language needed {min_clips} clips.", settings)
        or f"A language needed {FEWEST_CLIPS} clips, {FEWEST_SECONDS} s of speech, "
        f"{FEWEST_WORD_SECONDS} s of single words, or half as much speech as the median one."
    ]
    if clips["n_outliers"] and settings["outlier_share"] is None:
        sentences.append(
            "Clips that had lost most of the usual likeness to the rest of their language were "
            f"dropped as strays ({clips['n_outliers']:,})."
        )
    elif clips["n_outliers"]:
        sentences.append(
            f"The {settings['outlier_share'] * 100:g}% of each language's clips with the lowest "
            f"{settings['silhouette_metric']} silhouette were dropped ({clips['n_outliers']:,})."
        )
    if clips["n_capped"]:
        sentences.append(filled("At most {max_clips:,} were kept, drawn at random.", settings))
    return " ".join([*sentences, f"That left {counted(clips['n_used'], 'clip')}."])


def _space(study: Study) -> Iterator[str | Work]:
    settings, space = study.settings, study.space
    pairs = study.rows(distances.CLOSEST)
    if any(pair["lda_cosine"] is not None for pair in pairs):
        fitted = f"the {space.space_size} languages" + " of the isophone atlas" * bool(
            space.uses_atlas
        )
        sentence = (
            f"Following Törö et al. (2025), a linear discriminant analysis was fitted on {fitted}"
            f"{', weighted equally' if settings['balance_languages'] else ''}."
        )
        yield Verbatim(sentence) if space.uses_atlas else sentence
        yield TORO_2025
        if shrinkage := shrinkage_of(settings["shrinkage"], bool(space.uses_atlas)):
            yield (
                "The standardised within-language covariance was shrunk towards the identity with "
                f"weight {shrinkage:g}."
            )
        if any(row["ignores_microphones"] for row in study.rows(SPACE)):
            yield (
                "The directions in which simulated poor recordings, imitated word lists and the "
                "atlas's corpora move a vector were added to that covariance, so that they counted "
                "for less."
            )
        centre = ", seen from their own centre" * (space.centre == "varieties")
        yield f"Speech distance is the cosine distance between language centroids{centre}."
        yield Verbatim(f"The name of the space is “{space.name}”.")
    if any(pair["lda_cosine_low"] is not None for pair in pairs):
        yield (
            "Each speaker counted once, and only products between different speakers were used, "
            "as in the cross-validated Mahalanobis distance (Walther et al. 2016). The 90% "
            "intervals come from a jackknife over speakers, moderated by the noise that is usual "
            "in the space, which also stood in where there was only one speaker."
        )
        yield WALTHER_2016
    for row in study.rows(FID):
        yield filled(
            "Fréchet distances (FID; Dang et al. 2025) are between samples of {size} raw vectors.",
            row,
        )
        if row["size"] is not None:
            yield DANG_2025


def _comparisons(study: Study) -> Iterator[str | Work]:
    if not study.rows(correlations.GROUPS):
        return
    releases = {
        row["name"]: re.sub(r"^built in \((.*)\)$", r"\1", row["version"] or "version unknown")
        for row in study.rows(SOURCES)
        if row["kind"] == "reference"
    }
    settings, overall = study.settings, study.rows(correlations.GROUPS)[-1]
    changes = ["Speech distances were exponentiated"]
    if overall["emb_geo"] is not None:
        (places,) = study.rows(PLACE_SOURCES)
        source = f"Glottolog's ({releases.get('glottolog')})"
        if places["n_given"] == places["n_located"]:
            source = "our own"
        elif places["n_given"]:
            source += f", but for {places['n_given']:,} of our own"
        yield f"Coordinates are {source}, and geographic distance is along the great circle."
        changes.append("kilometres square-rooted")
    if overall["emb_lex"] is not None:
        yield (
            f"Lexical distance is LDND (Wichmann et al. 2010) on ASJP ({releases.get('asjp')}), "
            f"using the {settings['word_list']} list of each language with loans "
            f"{'kept' if settings['keep_loans'] else 'dropped'}."
        )
        yield WICHMANN_2010
        changes[0] = "Speech and lexical distances were exponentiated"
    yield f"{' and '.join(changes)} for the comparison with Törö et al. (2025)."
    yield TORO_2025
    if overall["emb_geo"] is not None and overall["emb_lex"] is not None:
        needed = "all three distances" if settings["recipe"] == "paper" else "its own distances"
        yield f"Each correlation took the pairs that had {needed}."
    if study.rows(correlations.MANTEL):
        yield filled(
            "Two-sided p values are from {n_permutations:,} shuffles of the languages.", settings
        )


def _controls(study: Study) -> Iterator[str | Work]:
    if not (rows := study.rows(controls.CONTROLLED)):
        return
    measures = dict.fromkeys(row["measure"] for row in rows)
    used = dict.fromkeys(control for row in rows for control in row["controlled_for"])
    given = f", alone and given {joined(list(used))}" if used else ""
    yield Verbatim(
        f"Speech distance was correlated with {joined(list(map(title_of, measures)), 99)}{given}."
    )
    yield from (sentence for measure, sentence in MEASURES.items() if measure in measures)
    yield filled(
        "Intervals for these are a jackknife over languages. Their p values, but for ancestry's "
        "own, come from {n_permutations:,} random changes of sign of independent contrasts "
        "(Felsenstein 1985) on the classification, after the tree's additive part was taken out.",
        study.settings,
    )
    yield FELSENSTEIN_1985


def _trees(study: Study) -> Iterator[str | Work]:
    for tree in study.rows(trees.TREES):
        if tree["kind"] == "overall":
            draws = filled(", with support from {n_replicates} ", tree)
            yield f"Dendrograms were built by UPGMA{draws and draws + trees.support_source(study)}."
    for tree in study.rows(trees.TREES):
        if tree["kind"] == "consensus":
            yield filled(
                "A greedy consensus was made of {n_replicates} trees of {n_languages} languages, "
                "each from a disjoint sample of {sample_size} clips a language.",
                tree,
            )
    if study.rows(robustness.STABILITY):
        is_fixed = study.space.uses_atlas or study.settings["correct_noise"]
        how = "in the same space" if is_fixed else "by refitting the space"
        yield f"Stability was measured {how} on disjoint samples of each size."
    if study.rows(network.FIT):
        yield "The NeighborNet (Bryant & Moulton 2004) is drawn as an outline (Bagci et al. 2021)."
        yield from (BRYANT_2004, BAGCI_2021)
    yield filled("The recipe was “{recipe}” and the random seed {seed}.", study.settings)


def _placements(study: Study, placed: list[PlacedSet]) -> Iterator[str | Work]:
    for about in (one.about for one in placed):
        among = filled(" and compared with {space_size} languages, known by their {basis}", about)
        yield (
            f"{about['name']} ({sample_of(about)}) was embedded with "
            f"{_encoder(study, about['encoder'])}{among}."
        )
        if about["n_strays"]:
            yield f"Its {counted(about['n_strays'], 'stray clip')} counted in no distance."
    with_audio = [one.about for one in placed if one.about["basis"] == "reference audio"]
    if with_audio:
        yield (
            "Placed recordings entered no fit. Their distance to a reference is the cosine "
            "distance between centroids under the default recipe, in the space "
            f"“{joined(sorted({about['space'] for about in with_audio}))}”."
        )
    if any(about["p_family"] is not None for about in with_audio):
        yield (
            "The references included the isophone atlas. The chance of the nearest family is from "
            "a logistic regression, fitted on trials in which the atlas's languages were placed."
        )
    if any(one.about["basis"] for one in placed):
        yield "The cosine similarity of the raw vectors follows Dang et al. (2025)."
        yield DANG_2025
