#!/bin/bash
# Run by test_modules.py inside slurmlab with three partitions, in a scratch folder that has
# part0.csv and part1.csv, with made-up timings: partitions_session.sh MODULES_INIT PROGRAM...
set -eo pipefail
# shellcheck source=/dev/null
. "$1"
program=("${@:2}")
install=(colltune install --yes --module modules/tuned --selector --dir)
export COLLTUNE_SUMMARY=1

for part in part0 part1; do
    colltune bench barrier --max-bytes 8 --dir $part -- srun --mpi=pmix -p $part -N2
    colltune import --dir $part $part.csv
    colltune tune --dir $part
    sed -Ei 's/("verified":\s*)false/\1true/' $part/table.json
    "${install[@]}" $part
    colltune install --yes --module modules/rules --dir $part
done
colltune bench barrier --dir part0 -- srun --mpi=pmix -p part1 -N2 2>mixing.log || true
rm -r part0 part1

# What does not carry a job's messages must not matter.
"$NETLAB_ENTER" host1 sh -ec 'ip link add docker0 type bridge; ip link add idle type veth peer name inner
    ip link set inner master docker0 up; ip addr add 172.17.0.1/16 dev docker0; ip link set docker0 up
    ip addr add 172.18.0.1/16 dev idle; ip link set idle up'
export OMPI_MCA_oob_tcp_if_include=eth0

module use "$PWD/modules"
env | sort >before.env
module load tuned
for part in part0 part1 part2; do
    srun --mpi=pmix -p $part -N2 "${program[@]}" 2>$part.log
done
srun --mpi=pmix -w host1,host2 -N2 "${program[@]}" 2>across.log
srun --mpi=pmix -p part2 -N1 -n2 "${program[@]}" 2>one-node.log
salloc -p part1 -N2 mpirun -np 2 --map-by node "${program[@]}" 2>mpirun.log
# shellcheck disable=SC2016 # for the inner shell
rules=(bash -c '. "$0"; module load rules; tr "\n" " " <"${OMPI_MCA_coll_tuned_dynamic_rules_filename:-/dev/null}"' "$1")
for part in part0 part1 part2; do
    srun -p $part -N1 "${rules[@]}" >rules-$part.log 2>&1
done
salloc -Q -p part1 -N1 "${rules[@]}" >rules-salloc.log 2>&1

colltune uninstall --yes --module modules/tuned
srun --mpi=pmix -p part0 -N2 "${program[@]}" 2>uninstalled.log
module unload tuned
env | sort >after.env
srun --mpi=pmix -p part0 -N2 "${program[@]}" 2>unloaded.log
