import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
WRITE = re.compile(r"(insert into|delete from|update|(create|alter|drop) \w+)\s+raw\.", re.I)


def test_only_the_store_writes_raw():
    writers = {
        file.relative_to(ROOT).parts[:2]
        for folder in ("ingest", "isophone", "analytics", "models", "macros")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".sql") and WRITE.search(file.read_text(encoding="utf-8"))
    }
    assert writers == {("ingest", "store")}
