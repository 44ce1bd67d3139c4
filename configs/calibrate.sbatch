#!/bin/bash
# A calibration as a Slurm job. Ask for the nodes and ranks that your users' larger jobs have:
#
#   sbatch --nodes=16 --ntasks-per-node=64 calibrate.sbatch [OPTIONS OF colltune calibrate]
#
# colltune shortens its budget to the job's time limit. Submitting the job again resumes.
#SBATCH --job-name=colltune
#SBATCH --time=10
#SBATCH --exclusive

# Load the module of the MPI that colltune was built with here. --dir must be on a file system
# that all nodes share.
exec colltune calibrate --config standard "$@"
