#!/usr/bin/env bash
set -eu
log=$(mktemp -d)/app.log
for text in one two three; do
  echo "$text" >"$log"
  bash rotate.sh "$log" 3
done
diff <(cat "$log" "$log.1" "$log.2" "$log.3") <(printf 'three\ntwo\none\n')
