"""The whole job with no input of the user's: the atlas, and synthetic speech placed in it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from isophone.api import Warehouse
from isophone.base.errors import IsophoneError
from isophone.base.progress import notify
from isophone.base.sql import scalar
from isophone.ingest.store.connection import reading
from isophone.place.result import PlaceResult
from isophone.synthesis import speak

CORPUS = "synthetic speech (eSpeak NG)"
VARIANTS = ("m1", "f2", "m3", "f4")
# One set alone, since two from one synthesiser would sound alike for that.
SET = "synthetic-spanish"
SENTENCES = [
    "Mi abuela vive en un pueblo pequeño cerca de las montañas.",
    "Todas las mañanas compramos pan y naranjas en el mercado.",
    "Los niños jugaban en la plaza cuando empezó a llover.",
    "El tren de la noche llegará mañana con dos horas de retraso.",
    "Quisiera saber dónde puedo encontrar una farmacia abierta.",
]


def load_and_place(warehouse: Warehouse) -> PlaceResult:
    _refuse_a_study(warehouse.path)
    with TemporaryDirectory() as folder:
        for variant in VARIANTS:
            for number, sentence in enumerate(SENTENCES):
                speak(sentence, f"es+{variant}", Path(folder, SET, f"{variant}-{number}.wav"))
        notify(str(warehouse.ingest_atlas()))
        return warehouse.place(folder, name=CORPUS)


def _refuse_a_study(db: Path) -> None:
    """The atlas's languages would join the user's, and change every distance."""
    if not db.exists():
        return
    with reading(db) as con:
        if scalar(con, "select 1 from raw.corpora where role = 'reference' and layout != 'atlas'"):
            raise IsophoneError(
                f"{db} holds a corpus of yours, whose results the demo would change. "
                "Run `isophone demo --db demo.duckdb`."
            )
