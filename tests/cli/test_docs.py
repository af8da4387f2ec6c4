"""The docs' queries and guides are run. Commands that need a download or a cluster are parsed."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from queries import column, rows
from sounds import write_corpus, write_manifest
from typer.main import get_command
from typer.testing import CliRunner

from isophone.cli import app
from isophone.synthesis import speak
from isophone.warehouse.project import model_files
from isophone.warehouse.study.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kind):
    return re.findall(rf"```(?:{kind})\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def commands(page, kind="sh"):
    lines = "".join(blocks(page, kind)).replace("\\\n", "").splitlines()
    words = (shlex.split(line.removeprefix("$ "), comments=True) for line in lines)
    return [command[1:] for command in words if command[:1] == ["isophone"]]


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"{arguments}: {result.output}"
    return result.stdout


def follow(page):
    return [run(*arguments) for arguments in commands(ROOT / "docs" / page)]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    db = tmp_path_factory.mktemp("demo") / "isophone.duckdb"
    return db, run("demo", "--db", str(db))


def test_the_demo_places_synthetic_speech_and_says_so(demo):
    db, output = demo
    assert "synthetic speech" in output
    assert str(db.with_name("isophone-report.html")) in output
    assert column(db, "select neighbor from placements where rank = 1") == ["deu", "spa"]


def test_the_build_holds_the_numbers_that_place_printed(demo):
    db, output = demo
    for row in rows(
        db, "select distance, distance_low, distance_high from placements where rank <= 3"
    ):
        assert "{:.2f} {:.2f} to {:.2f}".format(*row) in " ".join(output.split())
    assert (
        len(
            column(db, "select distinct neighbor from placement_maps where language like '%german'")
        )
        == 11
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sql")], ids=lambda page: page.name
)
def test_every_query_has_an_answer(demo, page):
    for query in blocks(page, "sql"):
        assert rows(demo[0], query), query


def test_every_command_has_valid_options():
    for arguments in (c for page in PAGES for c in commands(page, "sh|console")):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context(command.name, arguments)


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


def test_the_references_are_complete(demo):
    script = runpy.run_path(str(ROOT / "scripts/build_table_reference.py"))
    tables = (ROOT / "docs/tables.md").read_text("utf-8")
    assert tables == script["reference"](demo[0]), "run scripts/build_table_reference.py"
    marts = {name for name in model_files() if not name.startswith(("stg_", "int_"))}
    assert set(re.findall(r"^## (\w+)", tables, re.M)) == marts
    documented = re.findall(r"^\| `(\w+)`", (ROOT / "docs/settings.md").read_text("utf-8"), re.M)
    passed_on = re.findall(r"'(\w+)',", (ROOT / "macros/settings.sql").read_text("utf-8"))
    assert set(documented) == set(passed_on) == set(Settings.model_fields)


def test_the_guide_to_analysis(demo, capsys):
    shutil.copy(demo[0], "isophone.duckdb")
    assert follow("guide-analysis.md")[0].startswith("name,family\nAbkhaz")
    assert Path("my-study/dbt_project.yml").exists()
    for code in blocks(ROOT / "docs/guide-analysis.md", "python"):
        exec(code, {})
    assert capsys.readouterr().out.startswith("['ekk'")


def test_the_guide_to_placing():
    for number in range(10):
        speak(
            f"Hoy tenemos {number + 21} naranjas en la cocina.",
            "es",
            Path(f"recordings/{number}.wav"),
        )
        speak(
            f"Ayer tuvimos {number + 41} manzanas en casa.",
            "es",
            Path(f"neighbours/robot/{number}.wav"),
        )
    table, _, csv = follow("guide-placing.md")
    assert "Spanish (spa)" in table
    assert Path("placement.png").stat().st_size > 10_000
    assert csv.splitlines()[1].startswith("my language,1,robot,")


def test_the_guide_to_a_study(embedder):
    embedder.batch_seconds = 300
    languages = ["fin", "ekk", "swe"]
    corpus = write_corpus(Path("corpus"), dict.fromkeys(languages, 24))
    lines = [f"{key}/{n}.wav,{key},{n % 6},{key}-{n % 2}" for key in languages for n in range(24)]
    write_manifest(corpus / "manifest.csv", lines, "path,language,speaker,dialect")
    assert "isophone-report.html" in follow("guide-study.md")[0]
    assert Path("distances.csv").read_text().splitlines()[0].endswith("ekk-0,ekk-1,fin-0,fin-1")
    assert list(Path("figures").glob("*.pdf"))
    refused = CliRunner().invoke(app, ["demo"])
    assert (refused.exit_code, "--db demo.duckdb" in refused.stderr) == (1, True)
