"""numba kernels over plain arrays. They release the GIL, so threads run them in parallel."""
