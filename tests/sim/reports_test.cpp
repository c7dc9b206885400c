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

TEST_F(Reports, CiteNoFileOfShoalsOwn) {
  const std::string here = SourceLocation::current().file_name();
  const std::string root = here.substr(0, here.rfind("tests/sim/"));
  for (const std::string& file :
       {root + "src/mpi/staging.cpp", std::string("/usr/include/shoal/mpi.hpp")}) {
    const SourceLocation where = SourceLocation::current(file.c_str(), 3);
    EXPECT_TRUE(caught([&] { first.fill(x.data(), 2000, 1.0, where); }, {"fill inside Shoal, on"}));
  }
}

}  // namespace
}  // namespace shoal::test
