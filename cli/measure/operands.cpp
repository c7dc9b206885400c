#include "measure/operands.hpp"

#include <shoal/level3.hpp>

#include <complex>
#include <functional>
#include <vector>

namespace shoal::measure {
namespace {

Buffer<std::byte> upload(Queue& queue, const HostArray& array, MemoryKind kind) {
  Buffer<std::byte> buffer{queue, array.bytes().size(), kind};
  queue.copy(array.bytes().data(), buffer.data(), buffer.size());
  queue.sync();
  return buffer;
}

template <class Inputs, class Outputs>
void submit(Queue& queue, Routine routine, const Inputs& a, const Inputs& b, const Outputs& c) {
  switch (routine) {
    case Routine::gemm: gemm(queue, 1, a, b, 1, c); break;
    case Routine::symm: symm(queue, Side::left, Uplo::lower, 1, a, b, 1, c); break;
    case Routine::hemm: hemm(queue, Side::left, Uplo::lower, 1, a, b, 1, c); break;
    case Routine::syrk: syrk(queue, Uplo::lower, 1, a, 1, c); break;
    case Routine::herk: herk(queue, Uplo::lower, 1, a, 1, c); break;
    case Routine::syr2k: syr2k(queue, Uplo::lower, 1, a, b, 1, c); break;
    case Routine::her2k: her2k(queue, Uplo::lower, 1, a, b, 1, c); break;
    case Routine::trmm: trmm(queue, Side::left, Uplo::lower, Diag::non_unit, 1, a, c); break;
    case Routine::trsm: trsm(queue, Side::left, Uplo::lower, Diag::non_unit, 1, a, c); break;
  }
}

template <class T>
Strided<T> uniform_batch(T* data, const Workload& workload) {
  const Index n = workload.shape.size;
  return strided(col_major(data, n, n), n * n, workload.count());
}

template <class T>
std::vector<Matrix<T>> mixed_batch(T* data, const Workload& workload) {
  std::vector<Matrix<T>> views;
  if (data != nullptr) {
    views.reserve(workload.items.size());
    for (const Item item : workload.items) {
      views.push_back(col_major(data + item.offset, item.order, item.order));
    }
  }
  return views;
}

template <class T>
std::function<void()> typed_call(Operands& operands) {
  const Workload& workload = operands.workload();
  const auto* a = reinterpret_cast<const T*>(operands.a());
  const auto* b = reinterpret_cast<const T*>(operands.b());
  auto* c = reinterpret_cast<T*>(operands.c());

  const auto bind = [&](const auto&... batches) -> std::function<void()> {
    return [&queue = operands.queue(), routine = workload.operation.routine, batches...] {
      submit(queue, routine, batches...);
    };
  };
  if (workload.shape.mixed) {
    return bind(mixed_batch(a, workload), mixed_batch(b, workload), mixed_batch(c, workload));
  }
  return bind(uniform_batch(a, workload), uniform_batch(b, workload), uniform_batch(c, workload));
}

std::function<void()> make_call(Operands& operands) {
  switch (operands.workload().operation.type) {
    case Type::s: return typed_call<float>(operands);
    case Type::d: return typed_call<double>(operands);
    case Type::c: return typed_call<std::complex<float>>(operands);
    case Type::z: break;
  }
  return typed_call<std::complex<double>>(operands);
}

}  // namespace

Operands::Operands(Queue& queue, const Workload& workload, MemoryKind kind)
    : queue_(&queue),
      workload_(&workload),
      a_(upload(queue, workload.a, kind)),
      b_(upload(queue, workload.b, kind)),
      c_(upload(queue, workload.c, kind)) {}

void Operands::reset() {
  queue_->copy(workload_->c.bytes().data(), c_.data(), c_.size());
  queue_->sync();
}

HostArray Operands::output() const {
  HostArray result{workload_->operation.type, workload_->c.size()};
  queue_->copy(c_.data(), result.bytes().data(), c_.size());
  queue_->sync();
  return result;
}

Runner shoal_runner(Operands& operands, int calls_per_sync) {
  return [&queue = operands.queue(), call = make_call(operands), calls_per_sync](int calls) {
    for (int done = 1; done <= calls; ++done) {
      call();
      if (done % calls_per_sync == 0 || done == calls) {
        queue.sync();
      }
    }
  };
}

}  // namespace shoal::measure
