// The programs check their own answers.

#include "examples/programs.hpp"

namespace examples {
namespace {

TEST(Kalman, TracksAsWellAsItBelieves) {
  const Outcome outcome = run_on_device({KALMAN});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("on " + device_name()), HasSubstr("\ntracked\n")));
}

TEST(Elements, PassThePatchTest) {
  const Outcome outcome = run_on_device({ELEMENTS});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("on " + device_name()), HasSubstr("energy: 0.000375,")));
}

}  // namespace
}  // namespace examples
