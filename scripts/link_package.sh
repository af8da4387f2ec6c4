#!/usr/bin/env bash
# mypy and import-linter cannot follow the package-dir mapping in pyproject.toml. This lays the
# package out as it is installed, from links, and prints the folder that holds it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tree=$root/.mypy_cache/tree
rm -rf "$tree"
mkdir -p "$tree/isophone"
ln -s "$root"/isophone/* "$root/ingest" "$root/analytics" "$tree/isophone/"
echo "$tree"
