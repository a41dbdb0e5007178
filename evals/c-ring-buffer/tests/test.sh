#!/usr/bin/env bash
set -euo pipefail
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cc -I. -o "$build/check" ring.c "$(dirname "$0")/check.c"
"$build/check"
