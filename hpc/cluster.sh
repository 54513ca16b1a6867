# Everything that differs from cluster to cluster, with the University of Cape Town's values.
# Edit it once, and after each login run:  source hpc/cluster.sh

export SBATCH_ACCOUNT=stats
export SBATCH_PARTITION=ada
export SBATCH_TIMELIMIT=24:00:00

# Python 3.11 or later, and an MPI. `module avail` lists them.
module load python/miniconda3-py3.12 mpi/openmpi-4.0.1

# What starts that MPI's ranks in a job: mpirun, "srun --mpi=pmix" or "srun --mpi=pmi2".
export SLOB_LAUNCHER=mpirun

# The rest is the same everywhere.
SLOB_HPC=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export SLOB_HPC SLOB_VENV=${SLOB_HPC%/*}/.venv-cluster
export PATH=$SLOB_VENV/bin:$PATH
