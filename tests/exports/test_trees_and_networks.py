"""NEXUS, Newick and PHYLIP, read back by DendroPy, Biopython and commonnexus."""

import math
import re
from itertools import combinations

import dendropy
import numpy as np
import pytest
from Bio import Phylo
from commonnexus import Nexus
from scipy.cluster.hierarchy import average, cophenet
from scipy.sparse.csgraph import connected_components

from isophone import IsophoneError, Warehouse
from isophone.exports import export

AWKWARD = {"nan": "Min Nan", "quc": "K'iche'", "mri": "Māori"}


def written(db, form, folder, **options):
    (path,) = export(db, form, folder, **options)
    return path


def command(text, block, name):
    """The comma-separated rows of a command in a block that no Python library reads."""
    body = re.search(rf"BEGIN {block};.*?^{name}\s(.*?);", text, re.S | re.M)[1]
    return [row.split() for row in re.sub(r"\[.*?\]", "", body).split(",") if row.strip()]


def phylip_rows(path):
    count, *lines = path.read_text(encoding="utf-8").splitlines()
    assert int(count) == len(lines)
    return {line.split()[0]: [float(cell) for cell in line.split()[1:]] for line in lines}


def test_field_report_19_labels_survive_in_taxa_distances_and_tree(study, stored, tmp_path):
    path = written(study, "nexus", tmp_path)
    data = dendropy.DataSet.get(path=path, schema="nexus")
    (taxa,) = data.taxon_namespaces
    (tree,) = data.tree_lists[0]
    assert len(taxa) == 8
    assert set(AWKWARD.values()) < set(taxa.labels())
    assert {leaf.taxon.label for leaf in tree.leaf_nodes()} == set(taxa.labels())

    matrix = Nexus.from_file(path).DISTANCES.get_matrix()
    matrix = {a.replace("_", " "): list(row.values()) for a, row in matrix.items()}
    for a, b in combinations(AWKWARD, 2):
        found = matrix[AWKWARD[a]][taxa.labels().index(AWKWARD[b])]
        assert float(found) == pytest.approx(stored()[a, b])


def test_field_report_19_splits_and_drawing_are_of_the_same_network(study, stored, tmp_path):
    text = written(study, "nexus", tmp_path, labels="key").read_text(encoding="utf-8")
    (taxa,) = command(text, "TAXA", "TAXLABELS")
    splits = [
        (float(w), {int(t) - 1 for t in side}) for w, *side in command(text, "SPLITS", "MATRIX")
    ]
    points = {v: (float(x), float(y)) for v, x, y, _ in command(text, "NETWORK", "VERTICES")}
    vertex = {t: int(v) for v, *here in command(text, "NETWORK", "TRANSLATE") for t in here}
    edges = command(text, "NETWORK", "EDGES")
    for number, (weight, side) in enumerate(splits, 1):
        graph = np.zeros((len(points) + 1,) * 2)
        for _, a, b, split, _ in edges:
            if split == f"s={number}":
                assert math.dist(points[a], points[b]) == pytest.approx(weight, abs=1e-6)
            else:
                graph[int(a), int(b)] = 1
        # Cutting a split's edges parts the taxa just as the split does.
        part = connected_components(graph, directed=False)[1][[vertex[taxon] for taxon in taxa]]
        assert set(np.flatnonzero(part != part[0])) in (side, set(range(len(taxa))) - side)

    pairs = list(combinations(range(len(taxa)), 2))
    fitted = np.array(
        [sum(w for w, side in splits if (a in side) != (b in side)) for a, b in pairs]
    )
    distances = np.array([d for (a, b), d in sorted(stored().items()) if a < b])
    fit = 100 * (1 - ((fitted - distances) ** 2).sum() / (distances**2).sum())
    assert f"fit={fit:.2f} " in text
    (cycle,) = command(text, "SPLITS", "CYCLE")
    for _, side in splits:
        inside = [int(taxon) - 1 in side for taxon in cycle]
        assert (inside != np.roll(inside, 1)).sum() == 2


def test_field_report_19_nexus_keeps_to_what_line_readers_in_r_can_parse(study, tmp_path):
    text = written(study, "nexus", tmp_path).read_text(encoding="utf-8")
    labels = text.split("TAXLABELS\n")[1].split("\n;")[0].splitlines()
    assert len(labels) == 8
    assert not re.search(r"[ \t,;:=()\[\]]", "".join(labels))
    assert all(line.count("[") == line.count("]") for line in text.splitlines())
    assert text.upper().count("TRANSLATE") == 1
    assert text.index("TRANSLATE") < text.index("BEGIN TREES;")


def test_newick_is_the_average_linkage_tree_of_the_distances(study, stored, tmp_path):
    path = written(study, "newick", tmp_path, labels="key")
    tree = dendropy.Tree.get(path=path, schema="newick")
    paths, taxon = tree.phylogenetic_distance_matrix(), tree.taxon_namespace.get_taxon
    pairs = [pair for pair in sorted(stored()) if pair[0] < pair[1]]
    expected = cophenet(average([stored()[pair] for pair in pairs]))
    assert [paths(taxon(a), taxon(b)) for a, b in pairs] == pytest.approx(expected)
    assert tree.seed_node.annotations.get_value("space_size") == "8"


def test_newick_has_only_the_comment_that_splitstree_6_accepts(study, tmp_path):
    """Its reader (jloda's CommentData) throws on any NHX but a root's that starts with GN."""
    text = written(study, "newick", tmp_path, labels="plain").read_text(encoding="utf-8")
    assert re.fullmatch(r"\([^\[\]]+\)\[&&NHX:GN=overall_tree:[^\[\],]+\];\n", text)
    assert ":space=fitted_on_8_languages_" in text


def test_newick_keeps_names_and_support(study, tmp_path):
    path = written(study, "newick", tmp_path)
    names = set(Warehouse(study).sql("select name from languages")["name"].to_pylist())
    assert set(AWKWARD.values()) < names
    assert set(dendropy.Tree.get(path=path, schema="newick").taxon_namespace.labels()) == names
    tree = Phylo.read(path, "newick")
    assert {leaf.name for leaf in tree.get_terminals()} == names
    support = Warehouse(study).sql(
        "select 100 * support as s from tree_nodes "
        "where encoder = 'main' and tree = 'overall' and node > 0 and language is null "
        "order by node"
    )
    found = [clade.confidence for clade in tree.get_nonterminals()[1:]]
    assert any(found)
    assert found == pytest.approx(support["s"].to_pylist())


def test_a_family_tree_can_be_chosen(atlas_db, tmp_path):
    tree = Phylo.read(written(atlas_db, "newick", tmp_path, tree="Germanic"), "newick")
    names = {leaf.name for leaf in tree.get_terminals()}
    assert names == {"Dutch", "English", "German", "Swedish", "Western Frisian"}
    with pytest.raises(IsophoneError, match=r"no tree 'Elvish'.*overall, consensus.*Germanic"):
        export(atlas_db, "newick", tmp_path, tree="Elvish")


@pytest.mark.parametrize("form", ["nexus", "newick"])
def test_names_that_clash_or_are_numbers_stay_separate_taxa(edited, tmp_path, form):
    db = edited(
        "update languages set name = case language "
        "when 'fin' then 'MIN NAN' when 'ekk' then '2' when 'hun' then 'Min Nan_1' else name end"
    )
    tree = dendropy.Tree.get(path=written(db, form, tmp_path), schema=form)
    labels = {leaf.taxon.label.casefold() for leaf in tree.leaf_nodes()}
    assert len(labels) == len(tree.taxon_namespace) == 8
    assert "language 2" in labels


@pytest.mark.parametrize("form", ["nexus", "newick"])
def test_plain_labels_need_no_quotes(study, tmp_path, capsys, form):
    export(study, form, tmp_path)
    assert "--labels plain" in capsys.readouterr().err
    path = written(study, form, tmp_path, labels="plain")
    assert "'" not in path.read_text(encoding="utf-8")
    labels = dendropy.Tree.get(path=path, schema=form).taxon_namespace.labels()
    assert {"Min Nan", "Kiche", "Maori"} < set(labels)


def test_phylip_holds_the_distances(study, stored, tmp_path):
    rows = phylip_rows(written(study, "phylip", tmp_path))
    found = {(a, b): d for a, row in rows.items() for b, d in zip(rows, row, strict=True) if a != b}
    assert found == pytest.approx(stored())


def test_phylip_is_read_by_dendropy_with_names(study, stored, tmp_path):
    with written(study, "phylip", tmp_path, labels="name").open(encoding="utf-8") as lines:
        next(lines)
        matrix = dendropy.PhylogeneticDistanceMatrix.from_csv(
            lines, is_first_row_column_names=False, delimiter=" ", skipinitialspace=True
        )
    taxon = matrix.taxon_namespace.get_taxon
    assert matrix(taxon("Min_Nan"), taxon("K'iche'")) == pytest.approx(stored()["nan", "quc"])
    assert matrix(taxon("Māori"), taxon("K'iche'")) == pytest.approx(stored()["mri", "quc"])


def test_languages_with_missing_distances_are_left_out_and_named(study, tmp_path, capsys):
    rows = phylip_rows(written(study, "phylip", tmp_path, measure="geographic_km"))
    assert len(rows) == 7
    assert np.count_nonzero(list(rows.values())) == 7 * 6
    note = "Left out because some geographic_km is unknown: =1+1."
    assert note in capsys.readouterr().err

    path = written(study, "nexus", tmp_path, measure="geographic_km")
    nexus = Nexus.from_file(path)
    assert note in path.read_text(encoding="utf-8")
    assert [block.name for block in nexus.iter_blocks()] == ["TAXA", "DISTANCES"]
    cells = [cell for row in nexus.DISTANCES.get_matrix().values() for cell in row.values()]
    assert np.count_nonzero(cells) == 7 * 6


def test_two_languages_have_no_tree_and_the_error_says_what_to_use(study, tmp_path):
    with pytest.raises(IsophoneError, match="There is no tree"):
        export(study, "newick", tmp_path, encoder="other")
    with pytest.raises(IsophoneError, match=r"only one axis.*raw_cosine"):
        export(study, "nexus", tmp_path, encoder="other")
    path = written(study, "phylip", tmp_path, encoder="other", measure="raw_cosine")
    assert list(phylip_rows(path)) == ["nan", "quc"]


def test_nexus_without_a_network_keeps_the_rest(edited, tmp_path, capsys):
    path = written(edited("delete from networks"), "nexus", tmp_path)
    blocks = [block.name for block in Nexus.from_file(path).iter_blocks()]
    assert blocks == ["TAXA", "DISTANCES", "TREES"]
    assert "no network" in capsys.readouterr().err
