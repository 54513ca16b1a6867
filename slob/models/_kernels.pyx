"""The models' compiled loops, which Python reaches through `slob.models.compiled.kernels`.

Each file below cimports what it needs and compiles alone, so their order does not matter. They
make one module because every module adds Cython's support code to the build, once for each
instruction set.
"""

include "slob/models/flob/kernels/books.pyx"
include "slob/models/flob/kernels/student.pyx"
include "slob/models/kernels/arma.pyx"
include "slob/models/kernels/noise.pyx"
include "slob/models/kernels/quotes.pyx"
include "slob/models/kernels/svlob.pyx"
include "slob/models/lattice/kernels/batch.pyx"
include "slob/models/lattice/kernels/exact.pyx"
