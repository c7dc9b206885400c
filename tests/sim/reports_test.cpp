// Reports speak to whoever made the call.

#include "sim/fixture.hpp"

namespace shoal::test {
namespace {

using Reports = Sim;

TEST_F(Reports, AdviseInPythonOnACallFromPython) {
  Buffer<double> fresh{first, 1};
  double host = 1;
  for (const char* file : {"/home/ada/solve.py", "<stdin>", "<string>", "bin.d/solve"}) {
    const SourceLocation where = SourceLocation::current(file, 3);
    EXPECT_TRUE(caught([&] { scal(first, 2, column(fresh.data(), 1), where); },
                       {file + std::string(":3"), "shoal.zeros", "shoal.copy"}));
    EXPECT_TRUE(caught([&] { scal(first, 2, column(&host, 1), where); }, {"shoal.to_device"}));
    EXPECT_TRUE(caught([&] { first.fill(x.data(), 1, 2.0), second.fill(x.data(), 1, 3.0, where); },
                       {"second.wait(first.record())"}));
    EXPECT_TRUE(
        caught([&] { first.copy(&host, x.data(), 1, where), host += 1; }, {"queue.sync()"}));
  }
  const SourceLocation in_cpp = SourceLocation::current("tool.py/solve.cu", 3);
  EXPECT_TRUE(caught([&] { scal(first, 2, column(fresh.data(), 1), in_cpp); }, {"fill()"}));
}

// The tests of MPI have a call that the library itself makes.
TEST_F(Reports, CiteNoHeaderOfShoalsButAnyFileOfTheUsers) {
  const auto overrun_at = [&](const char* file) {
    return [&, file] { first.fill(x.data(), 2000, 1.0, SourceLocation::current(file, 3)); };
  };
  EXPECT_TRUE(caught(overrun_at("/usr/include/shoal/mpi.hpp"), {"fill inside Shoal, on"}));
  EXPECT_TRUE(caught(overrun_at("src/mpi/staging.cpp"), {"fill at src/mpi/staging.cpp:3, on"}));
}

}  // namespace
}  // namespace shoal::test
