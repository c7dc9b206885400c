#pragma once

// BLAS++'s header, over Shoal. It is C++17. Programs may add to the namespace.
#include <blas/batch_common.hh>
#include <blas/device.hh>
#include <blas/flops.hh>
#include <blas/util.hh>
#include <shoal/blaspp/batch.hpp>
#include <shoal/blaspp/level1.hpp>
#include <shoal/blaspp/level2.hpp>
#include <shoal/blaspp/level3.hpp>
#include <shoal/version.hpp>

/// The release of BLAS++ whose call shapes these are.
#define BLASPP_VERSION 20250528

namespace blas {

inline int blaspp_version() { return BLASPP_VERSION; }

/// Which code serves the calls: Shoal and its version, where BLAS++ gives a commit.
inline const char* blaspp_id() {
  static const auto* const id = new std::string(std::string("shoal-") + shoal::version());
  return id->c_str();
}

// Unlike a using-directive, these stay visible beside a program's own overloads.
using shoal::blaspp::asum;
using shoal::blaspp::axpy;
using shoal::blaspp::copy;
using shoal::blaspp::dot;
using shoal::blaspp::dotu;
using shoal::blaspp::gemm;
using shoal::blaspp::gemv;
using shoal::blaspp::ger;
using shoal::blaspp::geru;
using shoal::blaspp::hemm;
using shoal::blaspp::hemv;
using shoal::blaspp::her;
using shoal::blaspp::her2;
using shoal::blaspp::her2k;
using shoal::blaspp::herk;
using shoal::blaspp::iamax;
using shoal::blaspp::nrm2;
using shoal::blaspp::rot;
using shoal::blaspp::rotg;
using shoal::blaspp::rotm;
using shoal::blaspp::rotmg;
using shoal::blaspp::scal;
using shoal::blaspp::swap;
using shoal::blaspp::symm;
using shoal::blaspp::symv;
using shoal::blaspp::syr;
using shoal::blaspp::syr2;
using shoal::blaspp::syr2k;
using shoal::blaspp::syrk;
using shoal::blaspp::trmm;
using shoal::blaspp::trmv;
using shoal::blaspp::trsm;
using shoal::blaspp::trsv;

namespace batch {
using shoal::blaspp::batch::gemm;
using shoal::blaspp::batch::hemm;
using shoal::blaspp::batch::her2k;
using shoal::blaspp::batch::herk;
using shoal::blaspp::batch::symm;
using shoal::blaspp::batch::syr2k;
using shoal::blaspp::batch::syrk;
using shoal::blaspp::batch::trmm;
using shoal::blaspp::batch::trsm;
}  // namespace batch

}  // namespace blas
