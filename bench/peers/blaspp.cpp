#include <blas.hh>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "peers/blas_batch.hpp"
#include "peers/peer.hpp"
#include "peers/shared_library.hpp"

namespace shoal::bench {
namespace {

/// The vectors that `blas::batch` takes, made once. One entry stands for all items.
template <class T>
class BlasppCall {
 public:
  explicit BlasppCall(const BlasBatch& batch)
      : routine_(batch.operation.routine->name),
        side_{static_cast<blas::Side>(batch.flags.side)},
        uplo_{static_cast<blas::Uplo>(batch.flags.uplo)},
        trans_a_{static_cast<blas::Op>(batch.flags.trans_a)},
        trans_b_{static_cast<blas::Op>(batch.flags.trans_b)},
        a_(typed(batch.a)),
        b_(typed(batch.b)),
        c_(typed(batch.c)) {
    for (const Sizes& size : batch.sizes) {
      m_.push_back(size.m);
      n_.push_back(size.n);
      k_.push_back(size.k);
      lda_.push_back(size.lda);
      ldb_.push_back(size.ldb);
      ldc_.push_back(size.ldc);
    }
  }

  void run() const {
    namespace batch = blas::batch;
    constexpr blas::Layout layout = blas::Layout::ColMajor;
    const std::size_t count = c_.size();
    std::vector<std::int64_t> info;  // empty, which turns its checks off
    if (routine_ == "gemm") {
      batch::gemm(layout, trans_a_, trans_b_, m_, n_, k_, one_, a_, lda_, b_, ldb_, one_, c_, ldc_,
                  count, info);
    } else if (routine_ == "symm") {
      batch::symm(layout, side_, uplo_, m_, n_, one_, a_, lda_, b_, ldb_, one_, c_, ldc_, count,
                  info);
    } else if (routine_ == "hemm") {
      batch::hemm(layout, side_, uplo_, m_, n_, one_, a_, lda_, b_, ldb_, one_, c_, ldc_, count,
                  info);
    } else if (routine_ == "syrk") {
      batch::syrk(layout, uplo_, trans_a_, n_, k_, one_, a_, lda_, one_, c_, ldc_, count, info);
    } else if (routine_ == "herk") {
      batch::herk(layout, uplo_, trans_a_, n_, k_, real_one_, a_, lda_, real_one_, c_, ldc_, count,
                  info);
    } else if (routine_ == "syr2k") {
      batch::syr2k(layout, uplo_, trans_a_, n_, k_, one_, a_, lda_, b_, ldb_, one_, c_, ldc_, count,
                   info);
    } else if (routine_ == "her2k") {
      batch::her2k(layout, uplo_, trans_a_, n_, k_, one_, a_, lda_, b_, ldb_, real_one_, c_, ldc_,
                   count, info);
    } else if (routine_ == "trmm") {
      batch::trmm(layout, side_, uplo_, trans_a_, diag_, m_, n_, one_, a_, lda_, c_, ldc_, count,
                  info);
    } else {
      batch::trsm(layout, side_, uplo_, trans_a_, diag_, m_, n_, one_, a_, lda_, c_, ldc_, count,
                  info);
    }
  }

 private:
  static std::vector<T*> typed(const std::vector<std::byte*>& addresses) {
    std::vector<T*> pointers(addresses.size());
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      pointers[i] = reinterpret_cast<T*>(addresses[i]);
    }
    return pointers;
  }

  std::string_view routine_;
  std::vector<blas::Side> side_;
  std::vector<blas::Uplo> uplo_;
  std::vector<blas::Op> trans_a_, trans_b_;
  std::vector<blas::Diag> diag_{blas::Diag::NonUnit};
  std::vector<T> one_{T{1}};
  std::vector<blas::real_type<T>> real_one_{blas::real_type<T>{1}};
  std::vector<T*> a_, b_, c_;
  std::vector<std::int64_t> m_, n_, k_, lda_, ldb_, ldc_;
};

class Blaspp final : public Peer {
 public:
  [[nodiscard]] std::string name() const override { return "BLAS++"; }

  [[nodiscard]] std::vector<std::string> facts() const override {
    return {"version " + std::to_string(blas::blaspp_version()),
            "over " + SharedLibrary::program().file_of("dgemm_")};
  }

  [[nodiscard]] Ways ways(measure::Operands& operands) const override {
    const BlasBatch batch{operands};
    if (batch.is_summed() || batch.operation.routine->family != testkit::Family::level3) {
      return {};
    }
    return with_type(batch.operation.type, [&]<class T>(T) -> Ways {
      if constexpr (testkit::Computed<T>) {
        return {{"batch call", repeated([call = BlasppCall<T>{batch}] { call.run(); })}};
      }
      return {};
    });
  }
};

}  // namespace

std::unique_ptr<Peer> load_blaspp() { return std::make_unique<Blaspp>(); }

}  // namespace shoal::bench
