#!/usr/bin/env bash
file=$1
keep=$2

for ((n = 1; n < keep; n++)); do
  mv $file.$n $file.$((n + 1))
done
mv $file $file.1
touch $file
