#include "mpi/failure.hpp"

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

}  // namespace

Report::Report(const std::exception_ptr& failure) {
  if (failure) {
    kind = kind_of(failure);
    message_of(failure).copy(text.data(), text.size() - 1);
  }
}

void Report::raise(const char* call, int rank, std::exception_ptr own,
                   std::optional<int> known_in) const {
  const std::string message = formatted("{}: rank {}: {}", call, rank, text.data());
  const Shared origin(rank, std::move(own), known_in);
  switch (kind) {
    case Kind::invalid_argument: throw FromRank<InvalidArgument>(message, origin);
    case Kind::unavailable: throw FromRank<Unavailable>(message, origin);
    case Kind::unsupported: throw FromRank<Unsupported>(message, origin);
    case Kind::out_of_memory: throw FromRank<OutOfMemory>(message, origin);
    case Kind::device_error: throw FromRank<DeviceError>(message, origin);
    case Kind::hazard: throw FromRank<Hazard>(message, origin);
    default: throw FromRank<Error>(message, origin);
  }
}

bool is_known_in(const std::exception_ptr& failure, const Transport& ranks) {
  try {
    std::rethrow_exception(failure);
  } catch (const Shared& origin) {
    return origin.known_in == ranks.identity;
  } catch (...) {
    return false;
  }
}

}  // namespace shoal::detail::mpi
