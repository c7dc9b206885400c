#pragma once

#include <string>

namespace shoal::bench {

/// A peer's library, loaded at run time with its symbols kept to itself: peers export the same
/// names, and read their environment as they load. It stays loaded, since its threads may live on.
class SharedLibrary {
 public:
  /// Throws `Unavailable` with the loader's reason.
  explicit SharedLibrary(const std::string& path);

  /// A function of the library or of one that it depends on; null if there is none.
  template <class Function>
  [[nodiscard]] Function* find(const std::string& symbol) const {
    return reinterpret_cast<Function*>(address(symbol));
  }

  /// The same, but throws `Unavailable` if there is none.
  template <class Function>
  [[nodiscard]] Function* get(const std::string& symbol) const {
    return reinterpret_cast<Function*>(required_address(symbol));
  }

  /// The file that really holds `symbol`, with links resolved.
  [[nodiscard]] std::string file_of(const std::string& symbol) const;

 private:
  [[nodiscard]] void* address(const std::string& symbol) const;
  [[nodiscard]] void* required_address(const std::string& symbol) const;

  std::string path_;
  void* handle_;
};

}  // namespace shoal::bench
