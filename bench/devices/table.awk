# Takes the output of a rival's program, then that of Lockstep's. Fails if their answers differ.
BEGIN { printf "%-14s %12s %12s %9s\n", "kernel", rival " us", "Lockstep us", "speed-up" }
NR == FNR { time[$1] = $2; checksum[$1] = $3; expected++; next }
{
    agrees = ($1 in time) && ($3 - checksum[$1]) ^ 2 <= (1e-4 * checksum[$1]) ^ 2 && $3 !~ /nan|inf/
    printf "%-14s %12.2f %12.2f %9.2f%s\n", $1, time[$1], $2, time[$1] / $2, agrees ? "" : "  WRONG"
    right += agrees
    if ($1 != "empty") { logs += log(time[$1] / $2); count++ }
}
END {
    if (count) printf "%-40s %9.2f\n", "geometric mean, without empty", exp(logs / count)
    exit !expected || right != expected
}
