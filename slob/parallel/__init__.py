"""One way to map a function over a batch: threads, or MPI scatter and gather."""
