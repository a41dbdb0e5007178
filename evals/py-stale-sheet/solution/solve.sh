#!/usr/bin/env bash
set -euo pipefail
cp -R "$(dirname "$0")/files/." .
sed -i.old 's/expression(rank))/expression(rank + 1))/' sheet/formula.py
rm sheet/formula.py.old
