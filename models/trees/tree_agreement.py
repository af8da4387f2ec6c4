from dataclasses import asdict
from operator import itemgetter
from typing import Any

import pyarrow as pa
from more_itertools import map_reduce

from isophone.analytics.trees.triplets import triplet_agreement
from isophone.warehouse.settings import Settings
from isophone.warehouse.tables import Row, from_rows, rows_of, settings_of

FEWEST_LANGUAGES = 3


def model(dbt: Any, session: Any) -> pa.Table:
    nodes, facts = dbt.ref("int_tree_nodes"), dbt.ref("int_language_facts")
    recipe = settings_of(dbt.ref("int_settings"))
    classified = {
        row["language"]: row["classification"]
        for row in rows_of(facts)
        if row["is_genealogical"] and row["classification"]
    }
    trees = map_reduce(
        rows_of(nodes.order("encoder, tree, node")), lambda node: (node["encoder"], node["tree"])
    )
    return from_rows(
        "encoder varchar, tree varchar, permutation_p double, agreement double, "
        "chance_agreement double, n_triplets integer, n_languages integer, n_permutations integer",
        (
            {"encoder": encoder, "tree": tree, **row, "n_permutations": recipe.n_permutations}
            for (encoder, tree), own in trees.items()
            if (row := _agreement(own, classified, recipe))
        ),
    )


def _agreement(
    nodes: list[Row], classified: dict[str, list[str]], settings: Settings
) -> Row | None:
    languages = sorted(classified.keys() & set(nodes[0]["members"]))
    if len(languages) < FEWEST_LANGUAGES:
        return None
    groups = map_reduce(
        ((name, node["node"]) for node in nodes for name in node["members"]),
        itemgetter(0),
        itemgetter(1),
    )
    agreement = triplet_agreement(
        [groups[name] for name in languages],
        [classified[name] for name in languages],
        settings.n_permutations,
        settings.seed,
    )
    return {**asdict(agreement), "n_languages": len(languages)} if agreement else None
