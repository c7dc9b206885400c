#include "api/mpi/failure.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <new>

namespace shoal::detail::mpi {
namespace {

struct Shared : shoal::mpi::RankFailure {
  Shared(int rank, std::exception_ptr own, std::optional<int> communicator)
      : RankFailure(rank, std::move(own)), known_in(communicator) {}
  std::optional<int> known_in;
};

template <class Base>
struct FromRank final : Base, Shared {
  FromRank(const std::string& message, const Shared& origin) : Base(message), Shared(origin) {}
};

Report::Kind kind_of(const std::exception_ptr& failure) {
  using Kind = Report::Kind;
  try {
    std::rethrow_exception(failure);
  } catch (const InvalidArgument&) {
    return Kind::invalid_argument;
  } catch (const Unavailable&) {
    return Kind::unavailable;
  } catch (const Unsupported&) {
    return Kind::unsupported;
  } catch (const OutOfMemory&) {
    return Kind::out_of_memory;
  } catch (const std::bad_alloc&) {
    return Kind::out_of_memory;
  } catch (const DeviceError&) {
    return Kind::device_error;
  } catch (const Hazard&) {
    return Kind::hazard;
  } catch (...) {
    return Kind::other;
  }
}

std::optional<Shared> as_shared(const std::exception_ptr& failure,
                                std::optional<int> communicator) {
  try {
    if (failure && communicator) {
      std::rethrow_exception(failure);
    }
  } catch (const Shared& shared) {
    return shared.known_in == communicator ? std::optional(shared) : std::nullopt;
  } catch (...) {
    return std::nullopt;
  }
  return std::nullopt;
}

int origin_in(const std::exception_ptr& failure, const Transport& ranks) {
  const auto shared = as_shared(failure, ranks.identity);
  return shared ? shared->rank() : nobody;
}

// Being told of another rank's failure is none of this one's.
std::exception_ptr own_cause(std::exception_ptr own, std::optional<int> communicator) {
  const auto shared = as_shared(own, communicator);
  return shared ? shared->cause() : std::move(own);
}

}  // namespace

Report::Report(const std::exception_ptr& failure, const Transport* ranks) {
  if (failure) {
    kind = kind_of(failure);
    origin = ranks != nullptr ? origin_in(failure, *ranks) : nobody;
    message_of(failure).copy(text.data(), text.size() - 1);
  }
}

void Report::raise(const char* call, int rank, std::exception_ptr own,
                   std::optional<int> known_in) const {
  const std::string message =
      origin != nobody ? text.data() : formatted("{}: rank {}: {}", call, rank, text.data());
  const Shared from(origin != nobody ? origin : rank, own_cause(std::move(own), known_in),
                    known_in);
  switch (kind) {
    case Kind::invalid_argument: throw FromRank<InvalidArgument>(message, from);
    case Kind::unavailable: throw FromRank<Unavailable>(message, from);
    case Kind::unsupported: throw FromRank<Unsupported>(message, from);
    case Kind::out_of_memory: throw FromRank<OutOfMemory>(message, from);
    case Kind::device_error: throw FromRank<DeviceError>(message, from);
    case Kind::hazard: throw FromRank<Hazard>(message, from);
    case Kind::none:
    case Kind::other: break;
  }
  throw FromRank<Error>(message, from);
}

bool is_known_in(const std::exception_ptr& failure, const Transport& ranks) {
  return origin_in(failure, ranks) != nobody;
}

}  // namespace shoal::detail::mpi
