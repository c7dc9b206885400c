// libshoal-batch beside the real MKL, on seeded calls. One call in three has a wrong argument.

#include "testkit/random.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdlib>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace {
std::vector<std::pair<std::string, int>> complaints;
}

// Both libraries report to the program's own handler.
extern "C" void xerbla(const char* name, const int* place, int length) {
  complaints.emplace_back(std::string(name, length), *place);
}

namespace shoal::test {
namespace {

/// Makes one call of one library. The same seed gives the other library the same call.
template <class T>
class Trial {
 public:
  using Ints = std::vector<int>;
  using R = decltype(std::abs(T{}));
  static constexpr bool is_complex = !std::is_same_v<T, R>;
  static constexpr char letter = (is_complex ? "cz" : "sd")[sizeof(R) / 8];

  Trial(void* library, std::uint64_t seed) : library_(library), random_(seed) {
    spoiled_ = random_.one_in(3) ? random_.between(0, 24) : -1;
    layout_ = random_.pick({101, 102});
  }

  void gemm(bool strided, bool fortran) {
    begin(strided);
    layout_ = fortran ? 102 : layout_;
    const Ints ta = option({111, 112, 113}), tb = option({111, 112, 113});
    const Ints m = size(), n = size(), k = size();
    Operand a = matrix(m, k, ta), b = matrix(k, n, tb), c = matrix(m, n, {}, true);
    if (strided) {
      call("cblas_?gemm_batch_strided", layout(), ta[0], tb[0], m[0], n[0], k[0], scalar(),
           a.first(), a.ld[0], a.stride, b.first(), b.ld[0], b.stride, scalar(), c.first(), c.ld[0],
           c.stride, spoil(sizes_[0], -1));
    } else if (fortran) {
      const int count = spoil(groups_, -1);
      call("?gemm_batch_", letters(ta).c_str(), letters(tb).c_str(), m.data(), n.data(), k.data(),
           scalars(), a.items.data(), a.ld.data(), b.items.data(), b.ld.data(), scalars(),
           c.items.data(), c.ld.data(), &count, sizes_.data());
    } else {
      call("cblas_?gemm_batch", layout(), ta.data(), tb.data(), m.data(), n.data(), k.data(),
           scalars(), a.items.data(), a.ld.data(), b.items.data(), b.ld.data(), scalars(),
           c.items.data(), c.ld.data(), spoil(groups_, -1), sizes_.data());
    }
  }

  void trsm(bool strided) {
    begin(strided);
    const Ints side = option({141, 142}), uplo = option({121, 122}),
               trans = option({111, 112, 113});
    const Ints diag = option({131, 132}), m = size(), n = size();
    Ints order = m;
    for (int g = 0; g < groups_; ++g) {
      order[g] = side[g] == 141 ? m[g] : n[g];
    }
    Operand a = matrix(order, order, {}, false, true), b = matrix(m, n, {}, true);
    if (strided) {
      call("cblas_?trsm_batch_strided", layout(), side[0], uplo[0], trans[0], diag[0], m[0], n[0],
           scalar(), a.first(), a.ld[0], a.stride, b.first(), b.ld[0], b.stride,
           spoil(sizes_[0], -1));
    } else {
      call("cblas_?trsm_batch", layout(), side.data(), uplo.data(), trans.data(), diag.data(),
           m.data(), n.data(), scalars(), a.items.data(), a.ld.data(), b.items.data(), b.ld.data(),
           spoil(groups_, -1), sizes_.data());
    }
  }

  void syrk(bool strided) {
    begin(strided);
    const Ints uplo = option({121, 122}),
               trans = option({111, 112, is_complex ? 111 : 113}, is_complex ? 113 : 0);
    // MKL holds the lda of ssyrk_batch_strided against n, even where it counts k.
    const Ints n = size(), k = strided && letter == 's' ? n : size();
    Operand a = matrix(n, k, trans), c = matrix(n, n, {}, true);
    if (strided) {
      call("cblas_?syrk_batch_strided", layout(), uplo[0], trans[0], n[0], k[0], scalar(),
           a.first(), a.ld[0], a.stride, scalar(), c.first(), c.ld[0], c.stride,
           spoil(sizes_[0], -1));
    } else {
      call("cblas_?syrk_batch", layout(), uplo.data(), trans.data(), n.data(), k.data(), scalars(),
           a.items.data(), a.ld.data(), scalars(), c.items.data(), c.ld.data(), spoil(groups_, -1),
           sizes_.data());
    }
  }

  void gemv(bool strided) {
    // MKL refuses an empty group here, and crashes on a complex adjoint by rows with empty items.
    begin(strided, 1);
    const int least = is_complex && layout_ == 101 ? 1 : 0;
    const Ints trans = option({111, 112, 113}), m = size(least), n = size(least);
    Ints rows = m, cols = n;
    for (int g = 0; g < groups_; ++g) {
      if (trans[g] != 111) {
        std::swap(rows[g], cols[g]);
      }
    }
    Operand a = matrix(m, n, {}), x = vector(cols, false), y = vector(rows, true);
    if (strided) {
      call("cblas_?gemv_batch_strided", layout(), trans[0], m[0], n[0], scalar(), a.first(),
           a.ld[0], a.stride, x.first(), x.ld[0], x.stride, scalar(), y.first(), y.ld[0], y.stride,
           spoil(sizes_[0], -1));
    } else {
      call("cblas_?gemv_batch", layout(), trans.data(), m.data(), n.data(), scalars(),
           a.items.data(), a.ld.data(), x.items.data(), x.ld.data(), scalars(), y.items.data(),
           y.ld.data(), spoil(groups_, -1), sizes_.data());
    }
  }

  /// `which` is 0 for getrf, 1 for getrs and 2 for getri. The last two get made-up factors.
  template <class Int>
  void lu(int which, const std::string& suffix) {
    begin(true);
    layout_ = 102;
    const Ints m = size(1), n = which == 0 ? size(1) : m, columns = which == 1 ? size(1) : m;
    const std::string trans = letters(which == 1 ? option({111, 112, 113}) : Ints{111});
    Operand a = matrix(m, n, {}, true, which != 0),
            b = which == 0 ? a : matrix(m, columns, {}, true);
    const int steps = std::min(m[0], n[0]);
    const int step = std::max(steps, 0) + static_cast<int>(random_.between(0, 1));
    std::vector<Int> pivots(step * sizes_[0] + 1), info(sizes_[0] + 1, 77);
    for (Int& pivot : pivots) {
      pivot = static_cast<Int>(random_.between(1, std::max(steps, 1)));
    }
    const std::array<Int, 9> v{m[0],    n[0],     columns[0],
                               a.ld[0], a.stride, spoil(step, steps - 1),
                               b.ld[0], b.stride, spoil(sizes_[0], -1)};
    if (which == 0) {
      call("?getrf_batch_strided" + suffix, v.data(), &v[1], a.first(), &v[3], &v[4], pivots.data(),
           &v[5], &v[8], info.data());
    } else if (which == 1) {
      call("?getrs_batch_strided" + suffix, trans.c_str(), v.data(), &v[2], a.first(), &v[3], &v[4],
           pivots.data(), &v[5], b.first(), &v[6], &v[7], &v[8], info.data());
    } else {
      call("?getri_oop_batch_strided" + suffix, v.data(), a.first(), &v[3], &v[4], pivots.data(),
           &v[5], b.first(), &v[6], &v[7], &v[8], info.data());
    }
    integers.assign(pivots.begin(), pivots.end());
    integers.insert(integers.end(), info.begin(), info.end());
  }

  std::deque<std::vector<T>> memory;
  std::deque<std::vector<T>> untouched;
  std::vector<std::int64_t> integers;
  std::vector<std::pair<std::string, int>> reported;

 private:
  struct Operand {
    Ints ld;
    int stride = 0;
    std::vector<T*> items;
    [[nodiscard]] T* first() const { return items.front(); }
  };

  int spoil(int right, int wrong) { return spoiled_-- == 0 ? wrong : right; }
  int layout() { return spoil(layout_, 100); }

  void begin(bool strided, int fewest = 0) {
    groups_ = strided ? 1 : static_cast<int>(random_.between(1, 3));
    const bool long_groups = random_.one_in(8);
    for (int g = 0; g < groups_; ++g) {
      sizes_.push_back(static_cast<int>(long_groups ? 70 : random_.between(fewest, 4)));
    }
  }

  Ints option(std::initializer_list<int> choices, int wrong = 0) {
    Ints values(groups_);
    std::ranges::generate(values, [&] { return random_.pick(choices); });
    values.back() = spoil(values.back(), wrong);
    return values;
  }

  Ints size(int least = 0) { return option({least, 1, 2, 3, 4, 5, 6, 9}, -1); }

  static std::string letters(const Ints& options) {
    std::string text;
    for (const int value : options) {
      text += value == 111 ? 'n' : value == 112 ? 'T' : value == 113 ? 'c' : '?';
    }
    return text;
  }

  T number() {
    if constexpr (is_complex) {
      return T(std::complex{random_.number(), random_.number()});
    } else {
      return static_cast<T>(random_.number());
    }
  }

  const T* scalars() {
    std::vector<T>& values = memory.emplace_back(groups_);
    std::ranges::generate(values, [&] { return random_.pick({T{0}, T{1}, number(), number()}); });
    return values.data();
  }

  auto scalar() {
    if constexpr (is_complex) {
      return scalars();
    } else {
      return *scalars();
    }
  }

  /// Each group's items take `reach[g]` elements, and `least` apart at least if they are outputs.
  void place(Operand& operand, const Ints& reach, bool output, bool triangular) {
    for (int g = 0; g < groups_; ++g) {
      const int step = std::max(reach[g], 1) + static_cast<int>(random_.between(0, 2));
      std::vector<T>& values = memory.emplace_back(step * sizes_[g] + 1);
      for (int i = 0; i < std::ssize(values); ++i) {
        const bool diagonal =
            triangular && step > 0 && i % step % (std::abs(operand.ld[g]) + 1) == 0;
        values[i] = diagonal ? number() + R{2} : number() / R(triangular ? 4 : 1);
      }
      for (int i = 0; i < sizes_[g]; ++i) {
        operand.items.push_back(&values[i * step]);
      }
      if (sizes_[g] > 2 && random_.one_in(2)) {
        std::swap(operand.items.back(), operand.items.end()[-2]);
      }
      operand.stride = !output && random_.one_in(4) ? 0 : step;
    }
    operand.items.push_back(memory.back().data());
    operand.stride =
        groups_ == 1 ? spoil(operand.stride, output && reach[0] > 1 ? reach[0] - 1 : -1) : 0;
  }

  Operand matrix(const Ints& rows, const Ints& cols, const Ints& trans, bool output = false,
                 bool triangular = false) {
    Operand operand;
    Ints reach;
    for (int g = 0; g < groups_; ++g) {
      const bool by_columns = (layout_ == 102) == (trans.empty() || trans[g] == 111);
      const int least = std::max(by_columns ? rows[g] : cols[g], 1);
      const int ld = least + static_cast<int>(random_.between(0, 1));
      operand.ld.push_back(g == 0 ? spoil(ld, least > 1 ? least - 1 : -1) : ld);
      reach.push_back(ld * (by_columns ? cols[g] : rows[g]));
    }
    place(operand, reach, output, triangular);
    return operand;
  }

  Operand vector(const Ints& lengths, bool output) {
    Operand operand{option({1, 1, 1, 2, -1, -3}), 0, {}};
    Ints reach;
    for (int g = 0; g < groups_; ++g) {
      reach.push_back(1 + (lengths[g] - 1) * std::abs(operand.ld[g]));
    }
    place(operand, reach, output, false);
    return operand;
  }

  template <class... Arguments>
  void call(std::string name, Arguments... arguments) {
    std::ranges::replace(name, '?', letter);
    void* const function = dlsym(library_, name.c_str());
    ASSERT_NE(function, nullptr) << name;
    untouched = memory;
    complaints.clear();
    reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
    reported = complaints;
  }

  void* library_;
  testkit::Random random_;
  Index spoiled_;
  int layout_;
  int groups_ = 0;
  Ints sizes_;
};

template <class T>
class Mkl : public testing::Test {
 protected:
  void compare(const char* what, const std::function<void(Trial<T>&)>& make_call) {
    static void* const mkl = open_library(MKL_PATH);
    static void* const ours = open_library(BATCH_PATH);
    std::set<int> places;
    for (std::uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
      SCOPED_TRACE(what + (", seed " + std::to_string(seed)));
      Trial<T> wanted(mkl, seed);
      Trial<T> found(ours, seed);
      make_call(wanted);
      make_call(found);
      ASSERT_EQ(found.reported.size(), std::min<std::size_t>(wanted.reported.size(), 1));
      if (!wanted.reported.empty()) {
        std::ranges::replace(wanted.integers, -wanted.reported[0].second,
                             -corrected(wanted.reported[0]).second);
      }
      EXPECT_EQ(found.integers, wanted.integers);
      if (!found.reported.empty()) {
        EXPECT_EQ(found.reported[0], corrected(wanted.reported[0]));
        EXPECT_TRUE(found.memory == found.untouched);
        places.insert(found.reported[0].second);
      }
      for (std::size_t k = 0; k < found.memory.size(); ++k) {
        expect_close(found.memory[k], wanted.memory[k]);
      }
    }
    EXPECT_TRUE(HasFailure() || places.size() >= 5) << what;
  }

  static void* open_library(const char* path) {
    setenv("MKL_THREADING_LAYER", "SEQUENTIAL", 1);
    unsetenv("MKL_INTERFACE_LAYER");
    void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    EXPECT_NE(library, nullptr) << dlerror();
    return library;
  }

  /// Some of MKL's complaints give a place in another list of parameters than the caller's own.
  static std::pair<std::string, int> corrected(const std::pair<std::string, int>& complaint) {
    auto [name, place] = complaint;
    std::map<int, int> moved;
    if (name.ends_with("_STRIDED ")) {
      name.pop_back();
      std::ranges::transform(name, name.begin(), [](char letter) { return std::tolower(letter); });
      return {"cblas_" + name, place + 1};
    }
    if (name.ends_with("getri_oop_batch_strided")) {
      moved = {{2, 3}, {3, 4}, {5, 6}, {6, 8}, {8, 9}};
    } else if (name.ends_with("gemm_batch_strided")) {
      moved = {{11, 12}, {14, 16}};
    }
    return {name, moved.contains(place) ? moved[place] : place};
  }

  static void expect_close(const std::vector<T>& found, const std::vector<T>& wanted) {
    using R = typename Trial<T>::R;
    R error = 0;
    R size = 1;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const R gap = std::abs(found[i] - wanted[i]);
      error = gap <= error ? error : std::isnan(gap) ? INFINITY : gap;
      size = std::max(size, std::abs(wanted[i]));
    }
    EXPECT_LE(error, 100 * std::numeric_limits<R>::epsilon() * size);
  }
};

using Types = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(Mkl, Types, );

TYPED_TEST(Mkl, TheBlasAgree) {
  for (const bool strided : {false, true}) {
    SCOPED_TRACE(strided ? "strided" : "in groups");
    this->compare("gemm", [&](auto& trial) { trial.gemm(strided, false); });
    this->compare("trsm", [&](auto& trial) { trial.trsm(strided); });
    this->compare("syrk", [&](auto& trial) { trial.syrk(strided); });
    this->compare("gemv", [&](auto& trial) { trial.gemv(strided); });
  }
  this->compare("Fortran's gemm", [](auto& trial) { trial.gemm(false, true); });
}

TYPED_TEST(Mkl, LuAgreesUnderEachOfItsNames) {
  for (int which = 0; which < 3; ++which) {
    SCOPED_TRACE(which);
    this->compare("plain", [&](auto& trial) { trial.template lu<int>(which, ""); });
    this->compare("_", [&](auto& trial) { trial.template lu<int>(which, "_"); });
    this->compare("_64", [&](auto& trial) { trial.template lu<std::int64_t>(which, "_64"); });
  }
}

}  // namespace
}  // namespace shoal::test
