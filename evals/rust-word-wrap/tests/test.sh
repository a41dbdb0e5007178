#!/usr/bin/env bash
set -euo pipefail
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
rustc --edition 2021 --crate-type lib --crate-name wrap --out-dir "$build" src/lib.rs
rustc --edition 2021 --extern wrap="$build/libwrap.rlib" -o "$build/check" "$(dirname "$0")/check.rs"
"$build/check"
