"""How often `group_tests` finds groups of real speakers to differ when they cannot.

    python benchmarks/group_test_errors.py

The speakers are those of the 54 languages, ingested with made-up columns and built.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from common_voice_atlas import real_clips

from isophone import Warehouse
from isophone.analytics.arrays import encode
from isophone.ingest.encoders import DEFAULT_ENCODER
from isophone.warehouse.clips import Clips, lists

N_COLUMNS = 20
RATES = r"""
    select regexp_replace(factor, '_\d+$', '') as kind, count(*) as n_tests,
        avg((permutation_p <= 0.05)::integer) as rate, avg(effect) as effect
    from group_tests group by all order by all
"""


def false_positives(clips: Clips, warehouse: Warehouse) -> pa.Table:
    rng, speakers = np.random.default_rng(0), encode(clips.speakers)
    n_clips = np.bincount(speakers)
    columns = {"language": clips.languages, "speaker": clips.speakers}
    for number in range(N_COLUMNS):
        draws = rng.random(len(n_clips))
        kinds = {
            "halves": draws < 0.5,
            "uneven_thirds": np.searchsorted([0.1, 0.35], draws),
            # Not a shuffle: the small group has only speakers of one clip, who scatter further.
            "few_clips": (draws < 0.3) & (n_clips == 1),
        }
        columns |= {f"{kind}_{number}": own[speakers].astype(str) for kind, own in kinds.items()}
    file = warehouse.path.with_name("vectors.parquet")
    pq.write_table(pa.table(columns | {"embedding": lists(clips.vectors.astype(np.float32))}), file)
    warehouse.ingest_embeddings(file, "real")
    warehouse.build(n_resamples=10)
    return warehouse.sql(RATES)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        found = false_positives(real_clips(DEFAULT_ENCODER), Warehouse(Path(folder, "w.duckdb")))
    for row in found.to_pylist():
        print("{kind}: {rate:.1%} of {n_tests:,} tests, mean effect {effect:.4f}".format(**row))
