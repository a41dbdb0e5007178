#!/usr/bin/env bash
set -euo pipefail
PYTHONPATH=. python3 -B "$(dirname "$0")/check.py"
