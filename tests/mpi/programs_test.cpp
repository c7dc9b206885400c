// shoal-mpi-check and the distributed solver, as a user starts them. MPI_FLAVOUR names the MPI.

#include "examples/programs.hpp"

namespace examples {
namespace {

using shoal::test::Environment;

Outcome launch(int ranks, const std::string& program, const std::vector<std::string>& arguments,
               const Environment& environment) {
  const std::string flavour = std::getenv("MPI_FLAVOUR");
  std::vector<std::string> command{MPI_LAUNCHER, flavour, std::to_string(ranks),
                                   PROGRAM_FOLDER "/" + program + '.' + flavour};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return shoal::test::run({command, environment});
}

/// The iterations and the true residual.
Row result_of(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return row_of(outcome, "block Jacobi");
}

// Sums are taken in another order, so the last look at the residual may come one later or earlier.
void expect_the_single_result(int ranks, const std::string& device,
                              const std::vector<std::string>& file) {
  SCOPED_TRACE(testing::PrintToString(std::tuple{ranks, device, file}));
  std::vector<std::string> alone{BLOCK_JACOBI_CG};
  alone.insert(alone.end(), file.begin(), file.end());
  const auto [iterations, residual] =
      result_of(shoal::test::run({alone, {{"SHOAL_DEVICE", "cpu"}}}));
  const auto shared =
      result_of(launch(ranks, "block_jacobi_cg_mpi", file, {{"SHOAL_DEVICE", device}}));
  EXPECT_NEAR(shared.iterations, iterations, 6 + 0.02 * iterations);
  EXPECT_LE(shared.residual, std::max(residual, 1e-8));
}

TEST(DistributedCg, ReachesTheResidualOfOneProcess) {
  for (const int ranks : {1, 2, 4}) {
    for (const char* device : {"cpu", "sim"}) {
      expect_the_single_result(ranks, device, {});
    }
  }
  for (const std::string& file : real_matrices()) {
    expect_the_single_result(2, "cpu", {file});
  }
}

TEST(DistributedCg, SomeRanksMayHaveNoRows) {
  const TemporaryFile file{"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 4\n2 2 16\n"};
  expect_the_single_result(4, "sim", {file.path()});
}

TEST(DistributedCg, ABadBlockOnOneRankEndsAll) {
  std::string entries = "%%MatrixMarket matrix coordinate real symmetric\n128 128 129\n128 127 2\n";
  for (int i = 1; i <= 128; ++i) {
    entries += std::to_string(i) + ' ' + std::to_string(i) + " 1\n";
  }
  const TemporaryFile file{entries};
  const Outcome outcome =
      launch(2, "block_jacobi_cg_mpi", {file.path()}, {{"SHOAL_DEVICE", "cpu"}});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("rank 1: the matrix is not positive definite"));
}

TEST(MpiCheck, PrintsTheMapAndPasses) {
  const Outcome outcome = launch(4, "shoal-mpi-check", {}, {{"SHOAL_DEVICE", "sim"}});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(testing::ContainsRegex("\n +3 [^\n]* sim:1 +2 [^\n]* staged "),
                                 HasSubstr("10 of 10 checks passed on 4 ranks")));
}

TEST(MpiCheck, SimFaultsIfItsMemoryIsGivenToMpi) {
  const Outcome outcome =
      launch(1, "shoal-mpi-check", {}, {{"SHOAL_DEVICE", "sim"}, {"SHOAL_MPI_GPU_AWARE", "1"}});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("sim: "));
}

#ifdef CUDA_DOUBLE
TEST(MpiCheck, AsksTheMpiWhetherItTakesDeviceMemory) {
  for (const bool aware : {false, true}) {
    const Outcome outcome =
        launch(2, "shoal-mpi-check", {},
               {{"SHOAL_PLUGIN_DIR", CUDA_DOUBLE}, {"LD_PRELOAD", aware ? AWARE_MPI : ""}});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, testing::ContainsRegex(std::string{"cuda:1 +1 [^\n]* "} +
                                                    (aware ? "direct" : "staged")));
  }
}
#endif

#ifdef HIP_DOUBLE
TEST(MpiCheck, ReductionsAreStagedForAnMpiThatOnlyMovesAmdsMemory) {
  const Outcome outcome = launch(
      2, "shoal-mpi-check", {}, {{"SHOAL_PLUGIN_DIR", HIP_DOUBLE}, {"LD_PRELOAD", ROCM_AWARE_MPI}});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("hip:1 +1 [^\n]* direct"));
}
#endif

}  // namespace
}  // namespace examples
