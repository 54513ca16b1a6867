#!/bin/bash
# One task of a study, on the cores of one node. `study.py submit` submits it.
#SBATCH --job-name=slob-task
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --export=ALL
#SBATCH --requeue
#SBATCH --open-mode=append

exec python "$SLOB_HPC/study.py" work "$1"
