"""A made-up dialect survey: two dialects along a valley, with two speakers in each village."""

import numpy as np
import pyarrow as pa

NAMES = [
    *("Brod", "Dolná", "Horná", "Jasenov", "Kamenec", "Lehota", "Lúka"),
    *("Nová Ves", "Podhradie", "Rudno", "Selce", "Trnava", "Vieska", "Závada"),
]


def village_table(difference=1.0, seed=0):
    """Speech changes gradually from west to east, and all at once at 19° east."""
    rng = np.random.default_rng(seed)
    eastward, northward, border = rng.normal(size=(3, 48))
    rows = []
    for number, name in enumerate(NAMES):
        x, y = (number + rng.uniform(0, 0.8)) / len(NAMES) - 0.5, rng.uniform(-0.25, 0.25)
        centre = difference * (x * eastward + 2 * y * northward + 0.5 * np.sign(x) * border)
        for speaker in range(2):
            voice = centre + 0.25 * rng.normal(size=48)
            rows += [
                {
                    "language": "slk",
                    "village": name,
                    "speaker": f"voice {number}-{speaker}",
                    "lat": f"{48.7 + y:.4f}".replace(".", ","),
                    "lon": f"{19 + 1.5 * x:.4f}°E",
                    "embedding": (voice + 0.6 * rng.normal(size=48)).astype(np.float32),
                }
                for _ in range(8)
            ]
    return pa.Table.from_pylist(rows)
