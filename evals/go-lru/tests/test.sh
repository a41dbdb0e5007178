#!/usr/bin/env bash
set -euo pipefail
# The workspace's own tests could clash with these, or end the run early.
rm -f ./*_test.go
cp "$(dirname "$0")/check_test.go" .
go test -vet=off .
