#!/usr/bin/env bash
set -euo pipefail
# The build cache is empty here, so `go test` would spend most of its time compiling the standard library.
go run -gcflags='all=-N -l -dwarf=false' "$(dirname "$0")/check.go"
