// Fortran passes everything by address, so one signature serves all four element types.
#pragma once

namespace shoal::bench::fortran {

using Flag = const char*;
using Size = const int*;
using In = const void*;
using Out = void*;

using Gemm = void(Flag, Flag, Size, Size, Size, In, In, Size, In, Size, In, Out, Size);
using TwoInputs = void(Flag, Flag, Size, Size, In, In, Size, In, Size, In, Out, Size);
using OneInput = void(Flag, Flag, Size, Size, In, In, Size, In, Out, Size);
using InPlace = void(Flag, Flag, Flag, Flag, Size, Size, In, In, Size, Out, Size);

// MKL's: a stride follows each leading dimension, and the count comes last.
using GemmStrided = void(Flag, Flag, Size, Size, Size, In, In, Size, Size, In, Size, Size, In, Out,
                         Size, Size, Size);
using SyrkStrided = void(Flag, Flag, Size, Size, In, In, Size, Size, In, Out, Size, Size, Size);
using TrsmStrided = void(Flag, Flag, Flag, Flag, Size, Size, In, In, Size, Size, Out, Size, Size,
                         Size);

// MKL's: an array of pointers for each operand, and an entry for each group in all other arguments.
using GemmGrouped = void(Flag, Flag, Size, Size, Size, In, In, Size, In, Size, In, In, Size, Size,
                         Size);
using SyrkGrouped = void(Flag, Flag, Size, Size, In, In, Size, In, In, Size, Size, Size);
using TrsmGrouped = void(Flag, Flag, Flag, Flag, Size, Size, In, In, Size, In, Size, Size, Size);

}  // namespace shoal::bench::fortran
