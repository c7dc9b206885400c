#pragma once

#include <shoal/detail/export.hpp>

#include <stdexcept>
#include <string>

namespace shoal {

/// The base of everything that Shoal throws.
class SHOAL_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// An error with no message.
  Error() : runtime_error("") {}
  /// A message about a function.
  Error(const std::string& message, const char* function)
      : runtime_error(function + (": " + message)) {}
};

/// The call is wrong on any device. Nothing of it ran, and no output was touched.
class SHOAL_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The device or backend that was asked for is not on this machine, or cannot be used.
class SHOAL_API Unavailable : public Error {
 public:
  using Error::Error;
};

/// The call is valid, but this device cannot do it.
class SHOAL_API Unsupported : public Error {
 public:
  using Error::Error;
};

/// An allocation failed. The device and its queues go on working.
class SHOAL_API OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// The device or its driver failed.
class SHOAL_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// A factorisation or a solve failed for an item of a fused function. All other work was done.
class SHOAL_API NumericalError : public Error {
 public:
  using Error::Error;
};

/// The `sim` device found a mistake that a real GPU would punish.
class SHOAL_API Hazard : public Error {
 public:
  using Error::Error;
};

}  // namespace shoal
