#include "device/plugin.hpp"

#ifndef FAULT_ANONYMOUS
SHOAL_PLUGIN([]() -> std::unique_ptr<shoal::backend::Backend> {
  throw std::logic_error("planted");
});
#endif
