#include "c/boundary.hpp"

#include <shoal/version.hpp>

#include <array>
#include <cstdio>
#include <new>
#include <utility>

namespace shoal::c {
namespace {

// Neither has a destructor or takes memory, so both serve during exit and when memory has run out.
constinit thread_local std::array<char, 4096> last_error{};
constinit thread_local SourceLocation next_place;

shoal_status note(shoal_status status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

shoal_status guard(detail::FunctionRef<SourceLocation> body) noexcept {
  try {
    body(std::exchange(next_place, {}));
    return SHOAL_SUCCESS;
  } catch (const InvalidArgument& error) {
    return note(SHOAL_INVALID_ARGUMENT, error.what());
  } catch (const Unavailable& error) {
    return note(SHOAL_UNAVAILABLE, error.what());
  } catch (const Unsupported& error) {
    return note(SHOAL_UNSUPPORTED, error.what());
  } catch (const OutOfMemory& error) {
    return note(SHOAL_OUT_OF_MEMORY, error.what());
  } catch (const DeviceError& error) {
    return note(SHOAL_DEVICE_ERROR, error.what());
  } catch (const Hazard& error) {
    return note(SHOAL_HAZARD, error.what());
  } catch (const std::bad_alloc&) {
    return note(SHOAL_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return note(SHOAL_OTHER_ERROR, error.what());
  } catch (...) {
    return note(SHOAL_OTHER_ERROR, "a host function threw something that is no std::exception");
  }
}

shoal_status guard(const char* name, shoal_queue queue,
                   detail::FunctionRef<Queue&, SourceLocation> body) noexcept {
  return guard([&](SourceLocation where) {
    shoal_queue_s& own = given(name, "the queue", queue);
    try {
      body(own.queue, where);
    } catch (...) {
      if (!own.plans.empty() && !own.plans.back()) {
        own.plans.back() = std::current_exception();
      }
      throw;
    }
  });
}

void refuse(const char* call, const std::string& cause) { throw InvalidArgument(cause, call); }

}  // namespace shoal::c

const char* shoal_last_error() { return shoal::c::last_error.data(); }

void shoal_locate_next_call(const char* file, uint32_t line) {
  shoal::c::next_place =
      file != nullptr ? shoal::SourceLocation::current(file, line) : shoal::SourceLocation{};
}

const char* shoal_version() { return shoal::version(); }
