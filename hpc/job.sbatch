#!/bin/bash
# One long command on many cores, over as many nodes as they take. It requeues until it is done.
#     sbatch --ntasks=120 hpc/job.sbatch calibrate prices.csv --out run.h5
#SBATCH --job-name=slob
#SBATCH --ntasks=80
#SBATCH --export=ALL
#SBATCH --requeue
#SBATCH --open-mode=append

exec python "${SLOB_HPC:?is unset. Run source hpc/cluster.sh first}/job.py" "$@"
