# Takes the output of a rival's program, then that of Lockstep's. Fails if their answers differ.
function share(least, taken) { return least ? sprintf("%.0f%%", 100 * least / taken) : "" }
function mean(label, logs, count) { if (count) printf "%-40s %9.2f\n", label, exp(logs / count) }

BEGIN { printf "%-14s %12s %12s %9s  share of the limit\n", "kernel", rival " us", "Lockstep us", "speed-up" }
NR == FNR { time[$1] = $2; checksum[$1] = $3; expected++; next }
{
    agrees = ($1 in time) && ($3 - checksum[$1]) ^ 2 <= (1e-4 * checksum[$1]) ^ 2 && $3 !~ /nan|inf/
    printf "%-14s %12.2f %12.2f %9.2f %5s %5s%s\n", $1, time[$1], $2, time[$1] / $2,
        share($4, time[$1]), share($4, $2), agrees ? "" : "  WRONG"
    right += agrees
    # The first two time the runtime, and the third would swamp the rest.
    if ($1 ~ /^(empty|launch_only|tally)$/) next
    logs += log(time[$1] / $2); count++
    if ($4 && $4 < time[$1] / 2) { slack_logs += log(time[$1] / $2); slack_count++ }
}
END {
    mean("geometric mean", logs, count)
    mean("of those that " rival " leaves below half", slack_logs, slack_count)
    exit !expected || right != expected
}
