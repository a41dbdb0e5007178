#!/usr/bin/env bash
set -eu
file=${1-}
keep=${2-}
if [[ ! -f $file || ! $keep =~ ^[1-9][0-9]*$ ]]; then
  echo "Usage: rotate.sh FILE KEEP" >&2
  exit 2
fi

rm -f -- "$file.$keep"
for ((n = keep - 1; n >= 1; n--)); do
  if [[ -e $file.$n ]]; then mv -- "$file.$n" "$file.$((n + 1))"; fi
done
mv -- "$file" "$file.1"
: >"$file"
