"""What compiled kernels are made with: decorators, the cache, vector lanes and random numbers."""
