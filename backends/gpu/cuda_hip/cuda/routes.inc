// The least size from which cuBLAS is used: the smallest of m, n and k, or the order of a triangle.
// `shoal-bench-cuda --routes` prints this file from measurements. These values are not measured: they
// hand over only sizes at which a tuned library is all but sure to win.
//
// type, gemm of one item, gemm batch, grouped gemm, trsm of one item, trsm batch
{ElementType::f32, 128, 96, 128, 128, 256},
{ElementType::f64, 128, 96, 128, 128, 256},
{ElementType::c32, 128, 96, never, never, never},
{ElementType::c64, 128, 96, never, never, never},
