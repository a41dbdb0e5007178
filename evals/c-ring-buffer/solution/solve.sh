#!/usr/bin/env bash
set -euo pipefail
cp -R "$(dirname "$0")/files/." .
sed -i.old 's/head, tail/used, tail/' ring.h
rm ring.h.old
