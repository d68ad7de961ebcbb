# Usage: same_as_plain.sh PLAIN_COMPILER COMPILER PROGRAM ARGUMENTS...
# Builds a program with both, and compares what the two builds print.
set -e
plain=$1 compiler=$2 program=$3
shift 3
eval "$compiler" '"$@" -o "$program" -lm'
for argument; do
    shift
    case $argument in -fplugin-arg-*) ;; *) set -- "$@" "$argument" ;; esac
done
eval "$plain" '"$@" -O0 -o "$program.plain" -lm'
"$program.plain" >"$program.want"
"$program" >"$program.got"
test -s "$program.want"
diff "$program.want" "$program.got"
