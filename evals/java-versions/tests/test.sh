#!/usr/bin/env bash
set -euo pipefail
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
javac -d "$build" -sourcepath . Version.java "$(dirname "$0")/Check.java"
java -ea -cp "$build" Check
