#include "arrays/dropped_memory.hpp"

#include "arrays/interchange.hpp"

#include <unordered_map>
#include <unordered_set>

namespace shoal::python {
namespace {

// A view of NumPy's keeps all of its base. Null for anything else.
PyObject* base_of(nb::handle source) {
  static PyObject* const name = PyUnicode_InternFromString("base");
  const auto is_ndarray = [](nb::handle object) {
    return object.is_valid() && PyObject_TypeCheck(object.ptr(), ndarray_type()) != 0;
  };
  const nb::object base = is_ndarray(source) ? nb::getattr(source, name) : nb::object();
  return is_ndarray(base) ? base.ptr() : nullptr;
}

/// Tells what is dropped by comparing each count of references with those that the calls explain.
class Census {
 public:
  explicit Census(std::span<const std::shared_ptr<const Pending>> calls) {
    for (const auto& call : calls) {
      for (const auto& storage : call->memory) {
        if (++storages_[storage.get()] == storage.use_count() && storage->source.is_valid()) {
          objects_[storage->source.ptr()] += storage->references;
        }
      }
    }
    std::vector<PyObject*> bases;
    for (const auto& [object, references] : objects_) {
      if (PyObject* const base = is_dropped(object) ? base_of(object) : nullptr) {
        bases.push_back(base);
      }
    }
    for (PyObject* const base : bases) {
      ++objects_[base];
    }
  }

  /// Whether the end of the calls would free its memory.
  [[nodiscard]] bool is_dropped(const std::shared_ptr<Storage>& storage) const {
    if (storages_.at(storage.get()) < storage.use_count()) {
      return false;
    }
    PyObject* const base = base_of(storage->source);
    return !storage->source.is_valid() ||
           (is_dropped(storage->source.ptr()) && (base == nullptr || is_dropped(base)));
  }

 private:
  [[nodiscard]] bool is_dropped(PyObject* object) const {
    const auto found = objects_.find(object);
    return found != objects_.end() && found->second >= Py_REFCNT(object);
  }

  std::unordered_map<const Storage*, long> storages_;
  std::unordered_map<PyObject*, Py_ssize_t> objects_;
};

}  // namespace

std::pair<const void*, Index> memory_kept_by(const Storage& storage) {
  static PyObject* const size = PyUnicode_InternFromString("nbytes");
  if (PyObject* const base = base_of(storage.source)) {
    return {base, nb::cast<Index>(nb::getattr(base, size))};
  }
  return {storage.address, storage.bytes};
}

std::size_t calls_beyond(Index limit, std::span<const std::shared_ptr<const Pending>> calls,
                         std::span<const std::shared_ptr<const Pending>> everyone) {
  const Census census(everyone);
  std::unordered_set<const void*> counted;
  for (std::size_t count = calls.size(); count > 0; --count) {
    for (const auto& storage : calls[count - 1]->memory) {
      if (!census.is_dropped(storage)) {
        continue;
      }
      const auto [memory, bytes] = memory_kept_by(*storage);
      limit -= counted.insert(memory).second ? bytes : 0;
      if (limit < 0) {
        return count;
      }
    }
  }
  return 0;
}

}  // namespace shoal::python
