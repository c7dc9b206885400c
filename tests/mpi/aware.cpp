// Preloaded, it makes any MPI claim to take CUDA's memory, which is true of the double's.

extern "C" int MPIX_Query_cuda_support() { return 1; }  // NOLINT(readability-identifier-naming)
