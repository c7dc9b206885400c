#pragma once

#include <string>

namespace shoal::bench {

inline constexpr const char* openblas_path = SHOAL_PEER_LIBRARIES "/libopenblas.so.0";
inline constexpr const char* mkl_path = SHOAL_PEER_LIBRARIES "/libmkl_rt.so.2";

/// A peer's library, loaded at run time with its symbols kept to itself: peers export the same
/// names, and read their environment as they load. It stays loaded, since its threads may live on.
class SharedLibrary {
 public:
  /// Where the library looks first for the symbols that it needs.
  enum class Binding { program_first, own_first };

  /// Throws `Unavailable` with the loader's reason.
  explicit SharedLibrary(const std::string& path, Binding binding = Binding::program_first);

  /// This program, with all that it was linked to.
  static SharedLibrary program() { return SharedLibrary{""}; }
  static bool is_loaded(const std::string& file);

  /// A function of the library or of one that it depends on. Throws `Unavailable` if there is none.
  template <class Function>
  [[nodiscard]] Function* get(const std::string& symbol) const {
    return reinterpret_cast<Function*>(required_address(symbol));
  }

  /// The file that really holds `symbol`, with links resolved.
  [[nodiscard]] std::string file_of(const std::string& symbol) const;

 private:
  [[nodiscard]] void* required_address(const std::string& symbol) const;

  std::string path_;
  void* handle_;
};

}  // namespace shoal::bench
