#pragma once

#include <string_view>

namespace shoal::cli {

/// A progress bar on stderr, which shows only if that is a terminal and leaves nothing behind.
class Progress {
 public:
  explicit Progress(int steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Shows that the next step, called `label`, has begun.
  void advance(std::string_view label);

 private:
  int steps_;
  int done_ = 0;
  bool visible_;
};

}  // namespace shoal::cli
