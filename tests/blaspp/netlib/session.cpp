#include "session.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <set>
#include <sstream>
#include <string>

namespace shoal::netlib {

blas::Queue& Arrays::queue() {
  static blas::Queue shared;
  return shared;
}

void* Arrays::on_device(const void* host, std::size_t bytes) {
  auto* const original = static_cast<std::byte*>(const_cast<void*>(host));
  if (only_checking_) {
    return original;
  }
  auto& [from, buffer] = arrays_.emplace_back(original, Buffer<std::byte>{queue().base(), bytes});
  blas::device_memcpy(buffer.data(), from, buffer.size(), queue());
  return buffer.data();
}

void Arrays::serve(const char* symbol, const std::function<void(Arrays&)>& call) {
  static std::set<const char*> served;
  if (served.insert(symbol).second) {
    std::fprintf(stderr, "\nserved %s\n", symbol);
  }
  Arrays arrays;
  call(arrays);
  for (const auto& [to, buffer] : arrays.arrays_) {
    blas::device_memcpy(to, buffer.data(), buffer.size(), queue());
  }
  queue().sync();
}

void Arrays::serve(const char* symbol, const char* parameters,
                   const std::function<void(Arrays&)>& call) {
  try {
    // Wrong sizes claim more than the arrays hold, so they must be found before anything is copied.
    Arrays unread;
    unread.only_checking_ = true;
    static_cast<void>(queue().base().plan([&] { call(unread); }));
  } catch (const InvalidArgument& error) {
    std::string routine;
    std::string culprit;
    std::istringstream{error.what()} >> routine >> culprit;
    int place = 1;
    std::istringstream names{parameters};
    for (std::string name; names >> name && name != culprit;) {
      ++place;
    }
    // With this flag set, the handler would expect the places that Netlib's own row-major code
    // gives.
    *static_cast<int*>(dlsym(RTLD_DEFAULT, "RowMajorStrg")) = 0;
    using Handler = void(int, const char*, const char*, ...);
    reinterpret_cast<Handler*>(dlsym(RTLD_DEFAULT, "cblas_xerbla"))(place, symbol, "");
    return;
  }
  serve(symbol, call);
}

}  // namespace shoal::netlib
