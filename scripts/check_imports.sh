#!/usr/bin/env bash
# The contracts are in pyproject.toml.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$("$root/scripts/link_package.sh")"
lint-imports --no-cache "$root/pyproject.toml"
