from typing import Any

import pyarrow as pa

from isophone.warehouse.controls import CONTROLS, Measures, controlled, measures_by_encoder
from isophone.warehouse.tables import from_rows, settings_of


def model(dbt: Any, session: Any) -> pa.Table:
    speech, pairs = dbt.ref("int_measured_pairs"), dbt.ref("int_measure_pairs")
    comparable = dbt.ref("int_comparable_pairs")
    facts, samples = dbt.ref("int_language_facts"), dbt.ref("language_samples")
    recipe = settings_of(dbt.ref("int_settings"))
    return from_rows(
        "encoder varchar, measure varchar, controls varchar, r double, r_low double, "
        "r_high double, permutation_p double, n_languages integer, n_pairs integer, "
        "controlled_for varchar[]",
        (
            {"encoder": encoder, "measure": name, "controls": title, "controlled_for": used, **row}
            for encoder, measures in measures_by_encoder(speech, comparable, pairs, facts, samples)
            for name in measures.others
            for title, used in _sets_of_controls(measures, name).items()
            if (row := controlled(measures, name, [CONTROLS[one] for one in used], recipe))
        ),
    )


def _sets_of_controls(measures: Measures, name: str) -> dict[str, list[str]]:
    usable = {
        title: own for title, own in CONTROLS.items() if own in measures.others and own != name
    }
    together = measures.with_enough_pairs(list(usable.values()), [name])
    everything = [title for title, own in usable.items() if own in together]
    return {"none": [], **{title: [title] for title in usable}} | (
        {"all": everything} if everything else {}
    )
