"""The HDF5 format of results and checkpoints."""
