"""The docs' queries and guides are run. Commands that need a download or a cluster are parsed."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from queries import column, model_files, rows
from report_examples import unpacked
from sounds import noise_as_speech, write_manifest, write_voice
from typer.main import get_command
from typer.testing import CliRunner

from isophone.cli import app
from isophone.synthesis import speak
from isophone.warehouse.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "ingest/languages/data/README.md",
    *sorted((ROOT / "docs").rglob("*.md")),
]
SOURCE_FOLDERS = [
    "analytics",
    "benchmarks",
    "ingest",
    "isophone",
    "macros",
    "models",
    "scripts",
    "tests",
]
SPANISH = [
    f"{who} {what}."
    for who in ("Mi abuela", "El vecino de arriba", "Nuestro profesor", "Una niña pequeña")
    for what in (
        "compró naranjas en el mercado",
        "quiere viajar a la montaña",
        "llegó muy tarde anoche",
        "canta mientras cocina",
        "perdió las llaves del coche",
    )
]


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
    return [run(*arguments) for arguments in commands(ROOT / "docs/guides" / page)]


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
    assert column(db, "select neighbor from placements where rank = 1") == ["spa"]
    assert "placed sets" not in output
    assert max(len(line) for line in output.splitlines() if str(db.parent) not in line) <= 100


def test_the_build_holds_the_numbers_that_place_printed(demo):
    db, output = demo
    for row in rows(
        db, "select distance, distance_low, distance_high from placements where rank <= 3"
    ):
        assert "{:.2f} {:.2f} to {:.2f}".format(*row) in " ".join(output.split())
    assert len(column(db, "select distinct neighbor from placement_maps")) == 11


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sql")], ids=lambda page: page.name
)
def test_every_query_has_an_answer(demo, page):
    for query in blocks(page, "sql"):
        assert rows(demo[0], query), query


def test_the_guide_to_analysis_shows_each_querys_real_output(demo):
    page = ROOT / "docs/guides/analysis.md"
    for query, shown in zip(blocks(page, "sql"), blocks(page, "csv"), strict=True):
        assert run("sql", "--db", str(demo[0]), "--format", "csv", query).split() == shown.split()


def test_the_query_in_the_methods_gives_the_marts_distance_and_about_its_interval(demo):
    (query,) = blocks(ROOT / "docs/methods/distances.md", "sql")
    ((distance, error),) = rows(demo[0], query)
    ((expected, high),) = rows(
        demo[0],
        "select lda_cosine, lda_cosine_high from language_distances "
        "where (language_a, language_b) = ('fin', 'ekk')",
    )
    assert distance == pytest.approx(expected, abs=1e-6)
    assert 1.645 * error == pytest.approx(high - expected, rel=0.25)


def test_every_command_has_valid_options():
    for arguments in (c for page in PAGES for c in commands(page, "sh|console")):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context(command.name, arguments)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)
    titles = re.findall(r"^#+ (.*)", prose.lower(), re.M)
    return [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_path_in_the_docs_exists():
    path = rf"(?<![\w./-])(?:{'|'.join(SOURCE_FOLDERS)}|docs|\.ci)/[\w./-]*"
    named = {found for page in PAGES for found in re.findall(path, page.read_text("utf-8"))}
    assert "ingest/pipeline.py" in named
    assert [name for name in sorted(named) if not (ROOT / name.rstrip(".")).exists()] == []


def test_every_page_that_the_code_points_to_exists():
    files = [ROOT / "dbt_project.yml"]
    files += [file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*")]
    texts = [file.read_text("utf-8") for file in files if file.suffix in (".py", ".sql", ".yml")]
    named = set(re.findall(r"\bdocs/[\w/-]+\.md", "\n".join(texts)))
    assert [name for name in sorted(named) if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    linked = re.findall(r"\]\((docs/[\w/]+\.md)\)", (ROOT / "README.md").read_text("utf-8"))
    assert {ROOT / name for name in linked} == set((ROOT / "docs").rglob("*.md"))


def test_the_dbt_graph_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts/build_dbt_graph.py"))
    (drawn,) = blocks(ROOT / "docs/architecture.md", "mermaid")
    assert drawn == script["diagram"](), "run scripts/build_dbt_graph.py"


def test_the_dbt_graph_leaves_out_only_arrows_that_a_path_implies():
    script = runpy.run_path(str(ROOT / "scripts/build_dbt_graph.py"))
    reads = {"b": {"a"}, "c": {"b"}, "d": {"a", "c", "e"}}
    expected = {"a": set(), "b": {"a"}, "c": {"b"}, "d": {"c", "e"}, "e": set()}
    assert script["without_shortcuts"](reads) == expected


def test_the_references_are_complete(demo):
    script = runpy.run_path(str(ROOT / "scripts/build_table_reference.py"))
    tables = (ROOT / "docs/reference/tables.md").read_text("utf-8")
    assert tables == script["reference"](demo[0]), "run scripts/build_table_reference.py"
    marts = {name for name in model_files() if not name.startswith(("stg_", "int_"))}
    assert set(re.findall(r"^## (\w+)", tables, re.M)) == marts
    settings = (ROOT / "docs/reference/warehouse.md").read_text("utf-8").partition("| Setting |")[2]
    documented = re.findall(r"^\| `(\w+)`", settings.partition("\n\n")[0], re.M)
    passed_on = re.findall(r"'(\w+)',", (ROOT / "macros/settings.sql").read_text("utf-8"))
    assert set(documented) == set(passed_on) == set(Settings.model_fields)


def test_the_guide_to_analysis(demo, capsys):
    shutil.copy(demo[0], "isophone.duckdb")
    assert follow("analysis.md")[0].startswith("name,family\nAbkhaz")
    assert Path("my-study/dbt_project.yml").exists()
    for code in blocks(ROOT / "docs/guides/analysis.md", "python"):
        exec(code, {})
    assert capsys.readouterr().out.startswith("['ekk'")


def test_the_guide_to_placing():
    for number, sentence in enumerate(SPANISH):
        speak(
            sentence,
            "es",
            Path("neighbours/robot" if number % 2 else "recordings", f"{number}.wav"),
        )
    for number in range(3):
        speak(f"Hoje temos {number + 21} laranjas.", "pt", Path(f"more-recordings/{number}.wav"))
    speak("Der Nachtzug wird morgen mit Verspätung ankommen.", "de", Path("recordings/other.wav"))
    table, _, compared, *_, csv = follow("placing.md")
    assert "my language and next valley" in compared or "next valley and my language" in compared
    assert re.search(r"recordings/other.wav +0:00.0 to 0:0\d.\d +German", table)
    assert "German" in Path("tiers/other.isophone.eaf").read_text()
    assert "Spanish (spa)" in table
    assert Path("placement.png").stat().st_size > 10_000
    page = Path("page.html").read_text("utf-8")
    assert "What my language sounds like" in page and "It sounds Italic" in page
    assert "other.wav" not in unpacked(page) and "data:audio" not in page
    assert csv.splitlines()[1].startswith("my language,1,robot,")


def test_the_guide_to_a_study(embedder):
    languages = ["fin", "ekk", "swe"]
    for seed, language in enumerate(languages):
        write_voice(Path("corpus", language), 400 + 500 * seed, 24, seed)
    lines = [f"{key}/{n}.wav,{key},{n % 6}" for key in languages for n in range(24)]
    write_manifest(Path("corpus/manifest.csv"), lines)
    with noise_as_speech():
        assert "isophone-report.html" in follow("study.md")[0]
    assert Path("distances.csv").read_text().splitlines()[0].endswith("ekk,fin,swe")
    assert list(Path("figures").glob("*.pdf"))
    refused = CliRunner().invoke(app, ["demo"])
    assert (refused.exit_code, "--db demo.duckdb" in refused.stderr) == (1, True)


def test_the_guide_to_dialects(embedder):
    lines = []
    for number, village in enumerate(["Brod", "Lehota", "Rudno", "Selce", "Vieska"]):
        write_voice(Path("survey", village), 400 + 300 * number, 10, number)
        place = f"{48 + number % 2 / 10},{19 + number / 10}"
        lines += [f"{village}/{n}.wav,slk,{village},v{number}{n % 2},{place}" for n in range(10)]
    header = blocks(ROOT / "docs/guides/dialects.md", "csv")[0].splitlines()[0]
    write_manifest(Path("survey/manifest.csv"), lines, header)
    with noise_as_speech():
        output = follow("dialects.md")
    assert "5 villages" in output[0] and "emb_geo" in output[1]
    assert "From Brod" in Path("maps/dialect-distances.svg").read_text()


def test_the_guide_to_donors(embedder):
    for seed, (language, pitch) in enumerate({"fin": 300, "ekk": 600, "tha": 2600}.items()):
        write_voice(Path("corpus", language), pitch, 10, seed)
    write_voice(Path("recordings"), 340, 10, 9)
    with noise_as_speech():
        follow("donors.md")
    languages = [json.loads(line)["lang"] for line in Path("donors.json").read_text().splitlines()]
    assert languages == ["fin"] * 10 + ["ekk"] * 10
    assert Path("donors/supervisions.jsonl.gz").exists()
