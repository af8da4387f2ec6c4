#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$("$root/scripts/link_package.sh")"
mypy --config-file "$root/pyproject.toml" --cache-dir "$root/.mypy_cache" \
    isophone "$root/models" "$root/benchmarks" "$root/scripts"
