#!/bin/bash
# Installs slob, with mpi4py built against the cluster's own MPI. Run it again after an update.
set -euo pipefail
: "${SLOB_VENV:?is unset. Run source hpc/cluster.sh first}"

MPICC=$(command -v "${MPICC:-mpicc}") || {
    echo "There is no mpicc. Load an MPI module in hpc/cluster.sh, and source it again." >&2
    exit 2
}
export MPICC

[[ -d $SLOB_VENV ]] || python3 -m venv "$SLOB_VENV"
install=("$SLOB_VENV/bin/python" -m pip install --quiet)
# A cached or installed mpi4py may have been built against another MPI.
"${install[@]}" --no-binary mpi4py --no-cache-dir --force-reinstall mpi4py
# On an old system the newest release of a library may have no wheel.
"${install[@]}" --prefer-binary "$SLOB_HPC/.."
"$SLOB_VENV/bin/slob" doctor
