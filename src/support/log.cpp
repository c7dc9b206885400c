#include "support/log.hpp"

#include "support/fork.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <cstdio>

namespace shoal::logging {
namespace {

Level parse(const std::string& text) {
  const std::string word = lower_case(text);
  if (word == "off" || word == "0") {
    return Level::off;
  }
  if (word == "info" || word == "on" || word == "1") {
    return Level::info;
  }
  if (word == "debug" || word == "2") {
    return Level::debug;
  }
  throw InvalidArgument(
      formatted("SHOAL_LOG is \"{}\", but must be off (0), info (1, on) or debug (2)", text));
}

struct Setting {
  Level level = parse(environment("SHOAL_LOG").value_or("off"));
};

}  // namespace

Level level() { return immortal<Setting>().level; }

void write(Level at, std::string_view message) {
  if (at <= level()) {
    std::fputs(formatted("shoal: {}\n", one_line(message)).c_str(), stderr);
  }
}

}  // namespace shoal::logging
