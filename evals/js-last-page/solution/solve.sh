#!/usr/bin/env bash
set -euo pipefail
sed -i.old 's/Math.floor/Math.ceil/' paging.mjs
rm paging.mjs.old
