#!/usr/bin/env bash
set -euo pipefail
sed -i.old 's/items=\[\]/items=()/; s/self.items = items/self.items = list(items)/' basket.py
rm basket.py.old
