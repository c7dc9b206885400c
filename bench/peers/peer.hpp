// The other libraries that Shoal is measured beside.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "measure/cell.hpp"
#include "measure/operands.hpp"

namespace shoal::bench {

/// The ways in which a peer can run a workload, each with a few words for a name.
using Ways = std::vector<measure::Contender>;

/// Makes `call` as often as it is asked to.
template <class Call>
measure::Runner repeated(const Call& call) {
  return [call](int calls) {
    for (int done = 0; done < calls; ++done) {
      call();
    }
  };
}

class Peer {
 public:
  Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  /// The heading of its column.
  [[nodiscard]] virtual std::string name() const = 0;
  /// What was really loaded and how it is set up, a fact to a line.
  [[nodiscard]] virtual std::vector<std::string> facts() const = 0;
  /// Each way that may be its best on these operands, which the host can touch; none if it
  /// lacks the routine or the form. The peer and the operands outlive them.
  [[nodiscard]] virtual Ways ways(measure::Operands& operands) const = 0;
};

/// The peers, as the command line names them.
inline constexpr std::array<std::string_view, 8> peer_keys{
    "blaspp", "openblas", "mkl", "mkl-jit", "libxsmm", "lookup", "compact", "stream"};

/// Throws `InvalidArgument` for an unknown key, and `Unavailable` if the library cannot serve.
std::unique_ptr<Peer> load_peer(std::string_view key, int threads);

std::unique_ptr<Peer> load_blaspp();
std::unique_ptr<Peer> load_openblas(int threads);
std::unique_ptr<Peer> load_mkl(int threads);
std::unique_ptr<Peer> load_mkl_jit(int threads);
/// With `looks_up`, it asks for each item's kernel within its time.
std::unique_ptr<Peer> load_libxsmm(int threads, bool looks_up);
std::unique_ptr<Peer> load_stream(int threads);
std::unique_ptr<Peer> load_mkl_compact(int threads);

}  // namespace shoal::bench
