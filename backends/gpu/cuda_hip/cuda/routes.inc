// `shoal-bench-cuda --routes` prints this file from measurements.
// These values are not measured: they hand over only sizes at which a tuned library is all but sure to win.

// The least size from which cuBLAS is used: the smallest of m, n and k, or the order of a triangle.
// type, gemm of one item, gemm batch, grouped gemm, trsm of one item, trsm batch
constexpr std::array<Thresholds, 4> thresholds{{
    {ElementType::f32, 128, 96, 128, 128, 256},
    {ElementType::f64, 128, 96, 128, 128, 256},
    {ElementType::c32, 128, 96, never, never, never},
    {ElementType::c64, 128, 96, never, never, never},
}};

// The routes of each size class.
// type, largest order, {potrf, potrs, getrf, getrs}
constexpr std::array<SizeClass, 32> size_classes{{
    {ElementType::f32, 4, {own, own, own, own}},
    {ElementType::f32, 8, {own, own, own, own}},
    {ElementType::f32, 16, {own, own, own, own}},
    {ElementType::f32, 32, {own, own, own, own}},
    {ElementType::f32, 64, {own, own, own, own}},
    {ElementType::f32, 128, {own, own, own, own}},
    {ElementType::f32, 256, {own, own, own, own}},
    {ElementType::f32, any, {own, own, own, own}},
    {ElementType::f64, 4, {own, own, own, own}},
    {ElementType::f64, 8, {own, own, own, own}},
    {ElementType::f64, 16, {own, own, own, own}},
    {ElementType::f64, 32, {own, own, own, own}},
    {ElementType::f64, 64, {own, own, own, own}},
    {ElementType::f64, 128, {own, own, own, own}},
    {ElementType::f64, 256, {own, own, own, own}},
    {ElementType::f64, any, {own, own, own, own}},
    {ElementType::c32, 4, {own, own, own, own}},
    {ElementType::c32, 8, {own, own, own, own}},
    {ElementType::c32, 16, {own, own, own, own}},
    {ElementType::c32, 32, {own, own, own, own}},
    {ElementType::c32, 64, {own, own, own, own}},
    {ElementType::c32, 128, {own, own, own, own}},
    {ElementType::c32, 256, {own, own, own, own}},
    {ElementType::c32, any, {own, own, own, own}},
    {ElementType::c64, 4, {own, own, own, own}},
    {ElementType::c64, 8, {own, own, own, own}},
    {ElementType::c64, 16, {own, own, own, own}},
    {ElementType::c64, 32, {own, own, own, own}},
    {ElementType::c64, 64, {own, own, own, own}},
    {ElementType::c64, 128, {own, own, own, own}},
    {ElementType::c64, 256, {own, own, own, own}},
    {ElementType::c64, any, {own, own, own, own}},
}};
