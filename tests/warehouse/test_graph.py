"""The dbt graph tells the truth: a model reads only what it declares."""

import ast
import re
from importlib import import_module
from inspect import getsource

import pytest
from dbt.parser.models import PythonParseVisitor
from queries import model_files

PYTHON = sorted(name for name, file in model_files().items() if file.suffix == ".py")
# The code that reads `raw` for each model that hands it dbt's connection.
READERS = {
    "int_settings": ["warehouse.choices", "warehouse.project"],
    "int_language_facts": ["warehouse.facts"],
    "int_language_names": ["warehouse.facts"],
    "int_reference_distances": ["warehouse.lexicon"],
    "int_measure_pairs": ["warehouse.comparisons"],
    "int_placed_sets": ["place.inputs", "warehouse.facts", "warehouse.lexicon"],
    "language_confusions": ["place.confusions", "warehouse.facts"],
    "int_encoders": ["ingest.store.default_encoder"],
    "sources": [],
}


def text_of(name):
    return model_files()[name].read_text(encoding="utf-8")


def seen_by_dbt(name, function):
    visitor = PythonParseVisitor(None)
    visitor.visit(ast.parse(text_of(name)))
    return {
        arguments[-1] for called, arguments, _ in visitor.dbt_function_calls if called == function
    }


@pytest.mark.parametrize("name", PYTHON)
def test_dbt_sees_every_ref_of_a_python_model(name):
    """Its parser misses a call inside a subscript or a comprehension."""
    assert seen_by_dbt(name, "ref") == set(re.findall(r'dbt\.ref\("(\w+)"', text_of(name)))


@pytest.mark.parametrize("name", PYTHON)
def test_a_python_model_declares_what_it_reads_through_the_session(name):
    assert (text_of(name).count("session") > 1) == (name in READERS)
    code = "".join(getsource(import_module(f"isophone.{one}")) for one in READERS.get(name, ()))
    assert set(re.findall(r"\braw\.(\w+)", code)) - {"recordings"} <= seen_by_dbt(name, "source")


@pytest.mark.parametrize("name", sorted(model_files().keys() - set(PYTHON)))
def test_an_sql_model_names_no_relation(name):
    text = re.sub(r"--.*|'[^']*'|is (not )?distinct from", "", text_of(name))
    own = re.findall(r"(\w+)(?: \([\w, ]+\))? as \(", text)
    assert set(re.findall(r"\b(?:from|join)\s+([\w.]+)", text)) <= set(own)
