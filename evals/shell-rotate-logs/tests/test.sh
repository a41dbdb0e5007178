#!/usr/bin/env bash
set -euo pipefail
script=$PWD/rotate.sh
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
log='-my app.log'

# expect FILE KEEP CODE STATE, where STATE has the suffix and content of each file.
expect() {
  local code=0 state='' file
  bash "$script" "$1" "$2" </dev/null || code=$?
  for file in *; do state+="${file#"$log"}=$(cat "./$file") "; done
  [[ "$code $state" == "$3 $4 " ]] || { echo "rotate.sh '$1' '$2' gave: $code $state; expected: $3 $4"; exit 1; }
}

LC_ALL=C
for suffix in '' .1 .3 .4 .5 .old; do echo "was$suffix" >"./$log$suffix"; done
start='=was .1=was.1 .3=was.3 .4=was.4 .5=was.5 .old=was.old'
for keep in 0 -1 two 1.5 ''; do expect "$log" "$keep" 2 "$start"; done
expect missing 3 2 "$start"
expect "$log" 4 0 '= .1=was .2=was.1 .4=was.3 .5=was.5 .old=was.old'
echo new >"./$log"
expect "$folder/$log" 1 0 '= .1=new .2=was.1 .4=was.3 .5=was.5 .old=was.old'
echo newer >"./$log"
expect "$log" 4 0 '= .1=newer .2=new .3=was.1 .5=was.5 .old=was.old'
