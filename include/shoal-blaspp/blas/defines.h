#pragma once

// The routines that take a queue work on every machine. No vendor's macro, such as
// BLAS_HAVE_CUBLAS, is defined, since the device is picked when the program runs.
#define BLAS_HAVE_DEVICE
