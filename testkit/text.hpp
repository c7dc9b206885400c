#pragma once

#include <sstream>
#include <string>

namespace shoal::testkit {

/// The parts as a stream prints them, with enough digits to tell any two doubles apart. With fmt
/// instead, this library takes half as long again to compile.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream out;
  out.precision(17);
  (out << ... << parts);
  return out.str();
}

}  // namespace shoal::testkit
