#!/bin/sh
# write-man-page.sh COLLTUNE OUTPUT: turns the program's own help into a man page.
set -eu
colltune=$1

# shellcheck disable=SC2016 # an awk program
as_roff='
{ gsub(/\\/, "\\e"); gsub(/-/, "\\-") }
/^Usage: / { print ".B " substr($0, 8); next }
/^Options:$/ { part = "options"; next }
/^Examples:$/ { part = "examples"; print ".PP\n.EX"; next }
part == "examples" { print "\\&" $0; next }
/^$/ { if (!part) print ".PP"; next }
part && /^  \\-/ {
    name = $1 ($2 ~ /^[A-Z:]+$/ ? " " $2 : "")
    print ".TP\n.B " name
    $0 = substr($0, length(name) + 3)
}
part && /^   / && NR > 1 && !name { print ".br" }
{ sub(/^ +/, ""); print "\\&" $0; name = "" }
END { print ".EE" }'

{
    cat <<END
.TH COLLTUNE 1 "" "$("$colltune" --version)"
.SH NAME
colltune \\- find the fastest MPI collective algorithms for a cluster, and prove it
.SH SYNOPSIS
.B colltune
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
colltune times a small part of an MPI's collective algorithms, predicts the rest from fitted models,
and writes a tuning that it has verified in fresh runs. Start with
.BR "colltune calibrate" .
One directory holds one cluster and MPI's measurements and outputs.
Data goes to standard output, and progress and messages to standard error.
.SH COMMANDS
END
    for command in $("$colltune" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        echo ".SS $command"
        "$colltune" "$command" --help | awk "$as_roff"
    done
    cat <<'END'
.SH EXIT STATUS
0 for success, 1 for failure, and 2 for misuse.
.SH ENVIRONMENT
.TP
.B COLLTUNE_TABLE
The table that the selector, libcolltune_mpi, follows.
.TP
.B COLLTUNE_TOKEN
The token for an upload.
.SH SEE ALSO
The manual, in
.I share/doc/colltune
under the install's prefix.
END
} >"$2.draft"
mv "$2.draft" "$2"
