cdef struct Scheme:  # see slob/models/scheme.py
    double steps_per_bar, hop, diffusion, decay, steepness, kick, alpha, start
