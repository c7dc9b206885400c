#include "progress.hpp"

#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <string>

namespace shoal::cli {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";
constexpr int bar_width = 30;

bool can_redraw_stderr() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string{terminal} != "dumb");
}

}  // namespace

Progress::Progress(int steps) : steps_(steps), visible_(can_redraw_stderr()) {}

Progress::~Progress() {
  if (visible_) {
    std::cerr << clear_line;
  }
}

void Progress::advance(std::string_view label) {
  const int filled = bar_width * done_ / steps_;
  ++done_;
  if (visible_) {
    std::cerr << clear_line << '[' << std::string(filled, '#')
              << std::string(bar_width - filled, '.') << "] " << done_ << '/' << steps_ << ' '
              << label;
  }
}

}  // namespace shoal::cli
