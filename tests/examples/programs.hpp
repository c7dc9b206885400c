// Runs the example programs.
#pragma once

#include <shoal/shoal.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "cli/process.hpp"

namespace examples {

using shoal::test::Outcome;
using shoal::test::TemporaryFile;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

inline std::string device_name() { return to_string(shoal::Device::best().id()); }

inline Outcome run_on_device(const std::vector<std::string>& command) {
  return shoal::test::run({command, {{"SHOAL_DEVICE", device_name()}}});
}

inline void expect_refusal(const Outcome& outcome, const char* cause,
                           const std::string& program = "block_solve") {
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(StartsWith(program + ": "), HasSubstr(cause)));
  EXPECT_TRUE(shoal::test::is_one_line(outcome.err)) << outcome.err;
}

/// A line of the table that the conjugate-gradient examples print.
struct Row {
  int iterations = 0;
  double residual = 1;
};

inline Row row_of(const Outcome& outcome, const std::string& preconditioner) {
  Row row;
  std::istringstream{outcome.out.substr(outcome.out.find('\n' + preconditioner))
                         .substr(preconditioner.size() + 1)} >>
      row.iterations >> row.residual;
  return row;
}

/// The files in SHOAL_TEST_MATRICES; none if that is not set.
inline std::vector<std::string> real_matrices() {
  const char* variable = std::getenv("SHOAL_TEST_MATRICES");
  const std::string folder = variable != nullptr && *variable != 0 ? variable : SHOAL_TEST_MATRICES;
  std::vector<std::string> files;
  if (!folder.empty()) {
    for (const auto& file : std::filesystem::directory_iterator{folder}) {
      if (file.path().extension() == ".mtx") {
        files.push_back(file.path().string());
      }
    }
    EXPECT_FALSE(files.empty()) << folder << " has no .mtx file";
  }
  return files;
}

}  // namespace examples
