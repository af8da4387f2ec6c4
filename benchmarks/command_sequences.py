"""Check many random sequences of commands against the model that the tests check a few against.

python benchmarks/command_sequences.py [SEQUENCES] [STEPS]
"""

import os
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1] / "tests/ingest/store/test_any_sequence.py"


def main(sequences: str = "100", steps: str = "15") -> int:
    os.environ.update(ISOPHONE_SEQUENCES=sequences, ISOPHONE_STEPS=steps)
    return pytest.main([str(TESTS), "-q", "-k", "of_commands", "--hypothesis-show-statistics"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
