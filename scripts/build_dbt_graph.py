"""Redraw the dbt graph in docs/architecture.md, from the refs and sources that dbt finds.

python scripts/build_dbt_graph.py
"""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dbt.cli.main import dbtRunner

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "architecture.md"
DIAGRAM = re.compile(r"```mermaid\n.*?```", re.S)

Inputs = dict[str, set[str]]  # for each box, the boxes that it reads


def parse_project() -> Any:
    with TemporaryDirectory() as scratch:
        arguments = [
            *("parse", "--project-dir", str(ROOT), "--profiles-dir", str(ROOT)),
            *("--target-path", scratch, "--log-path", scratch),
            *("--log-level", "none", "--log-level-file", "none", "--no-write-json"),
        ]
        outcome = dbtRunner().invoke(arguments)
    if outcome.exception:
        raise outcome.exception
    return outcome.result


def box_of(node: Any) -> str:
    if node.resource_type == "source":
        return f"source {node.source_name}"
    # Each of these would close a loop in its topic's box.
    if node.name.endswith(("speaker_coordinates", "build_notes")):
        return node.name.removeprefix("int_")
    topic = node.fqn[1]
    if topic == "staging":
        return topic
    return f"{topic} steps" if "intermediate" in node.fqn else f"{topic} marts"


def without_shortcuts(inputs: Inputs) -> Inputs:
    """Leave out each arrow that a longer path already implies. A loop raises CycleError."""
    upstream: Inputs = {}
    direct: Inputs = {}
    for box in TopologicalSorter(inputs).static_order():
        own = inputs.get(box, set())
        indirect = {earlier for read in own for earlier in upstream[read]}
        direct[box], upstream[box] = own - indirect, own | indirect
    return direct


def diagram() -> str:
    manifest = parse_project()
    nodes = {**manifest.sources, **manifest.nodes}
    inputs: Inputs = defaultdict(set)
    for model in (node for node in nodes.values() if node.resource_type == "model"):
        box = box_of(model)
        inputs[box] |= {box_of(nodes[key]) for key in model.depends_on.nodes} - {box}
    arrows = sorted(without_shortcuts(inputs).items())
    lines = [_box(box) for box, _ in arrows]
    lines += [f"{_id(read)} --> {_id(box)}" for box, reads in arrows for read in sorted(reads)]
    return "flowchart TD\n" + "".join(f"    {line}\n" for line in lines)


def _id(box: str) -> str:
    return box.replace(" ", "_")


def _box(box: str) -> str:
    """A cylinder for a source, round ends for steps, and a rectangle for marts."""
    if box.startswith("source "):
        return f'{_id(box)}[("{box}")]'
    if box == "staging" or box.endswith(" steps"):
        return f'{_id(box)}(["{box}"])'
    return f'{_id(box)}["{box}"]'


if __name__ == "__main__":
    page = DIAGRAM.sub(f"```mermaid\n{diagram()}```", PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")
