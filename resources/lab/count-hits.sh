#!/bin/sh
# Prints the number of requests in one web server log, which has one to a line.
name=${1##*/}
hits=$(wc -l <"$1") || exit
printf 'Total Hits For %s: %d\n' "${name%.*}" "$hits"
