#!/bin/bash
# Makes a study's table and report once its array has ended. `study.py submit` submits it.
#SBATCH --job-name=slob-gather
#SBATCH --ntasks=1
#SBATCH --mem=4G
#SBATCH --export=ALL

exec python "$SLOB_HPC/study.py" gather "$1"
