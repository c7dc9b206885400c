#pragma once

#include <blas/defines.h>
#include <blas/errors.hh>
#include <blas/scalars.hh>
#include <shoal/blaspp/types.hpp>

// Programs count on BLAS++ to bring these in.
#include <algorithm>
#include <cassert>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the names are BLAS++'s
#define blas_unused(variable) static_cast<void>(variable)

namespace blas {

using llong = long long;

using shoal::blaspp::Diag;
using shoal::blaspp::Layout;
using shoal::blaspp::Op;
using shoal::blaspp::Side;
using shoal::blaspp::Uplo;

using shoal::blaspp::from_string;
using shoal::blaspp::to_c_string;
using shoal::blaspp::to_char;
using shoal::blaspp::to_string;

// What `from_string` reads, for a program's help.
inline const char* Layout_help = "C or ColMajor, R or RowMajor";
inline const char* Op_help = "N or NoTrans, T or Trans, C or ConjTrans";
inline const char* Uplo_help = "L or Lower, U or Upper, G or General";
inline const char* Diag_help = "N or NonUnit, U or Unit";
inline const char* Side_help = "L or Left, R or Right";

}  // namespace blas
// NOLINTEND(readability-identifier-naming)
