#!/bin/bash
# Run by test_slurm.py inside slurmlab, in a scratch folder: slurm_session.sh JOB_SCRIPT
set -euo pipefail
options=(--collectives bcast --min-bytes 16K --max-bytes 64K)
stored() { colltune export 2>/dev/null | grep -c ',bcast,' || true; }
await_jobs() { while [[ -n $(squeue --noheader) ]]; do sleep 0.2; done; }

# The first job finds its own launcher, and is cancelled halfway.
job=$(sbatch --parsable --nodes=4 --time=1 --output=first.log "$1" "${options[@]}")
while (($(stored) < 20)); do
    [[ -n $(squeue --noheader --jobs "$job") ]]
    sleep 0.2
done
scancel "$job"
await_jobs
pgrep -fa 'colltune-probe search$' >left-behind || true
colltune export >first.csv

# The second resumes under srun, and notes what its search asks the probe for.
# shellcheck disable=SC2016 # for the inner shell
sbatch --nodes=4 --time=5 --output=second.log "$1" "${options[@]}" --budget 14s -- \
    sh -c 'tee -a "$2.commands" | exec srun --mpi=pmix "$@"' -
await_jobs

# Where mpirun does not work, srun takes over.
OMPI_MCA_plm=absent salloc --nodes=4 colltune calibrate --dry-run --json >plan.json 2>third.log
