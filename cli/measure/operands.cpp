#include "measure/operands.hpp"

#include <shoal/level3.hpp>

#include <complex>
#include <functional>
#include <utility>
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
void submit(Queue& queue, const Workload& workload, const Inputs& a, const Inputs& b,
            const Outputs& c) {
  const Side side = workload.shape.form.right ? Side::right : Side::left;
  const Uplo uplo = workload.shape.form.upper ? Uplo::upper : Uplo::lower;
  switch (workload.operation.routine) {
    case Routine::gemm: gemm(queue, 1, a, b, 1, c); break;
    case Routine::symm: symm(queue, side, uplo, 1, a, b, 1, c); break;
    case Routine::hemm: hemm(queue, side, uplo, 1, a, b, 1, c); break;
    case Routine::syrk: syrk(queue, uplo, 1, a, 1, c); break;
    case Routine::herk: herk(queue, uplo, 1, a, 1, c); break;
    case Routine::syr2k: syr2k(queue, uplo, 1, a, b, 1, c); break;
    case Routine::her2k: her2k(queue, uplo, 1, a, b, 1, c); break;
    case Routine::trmm: trmm(queue, side, uplo, Diag::non_unit, 1, a, c); break;
    case Routine::trsm: trsm(queue, side, uplo, Diag::non_unit, 1, a, c); break;
  }
}

/// One operand of a workload, in each of Shoal's batch forms.
template <class T>
struct BatchMaker {
  T* data;
  const Workload& workload;
  Placement Layout::* role;

  [[nodiscard]] Matrix<T> view(const Layout& layout) const {
    const Placement& place = layout.*role;
    const Index row_stride = place.by_rows ? place.ld : 1;
    const Index col_stride = place.by_rows ? 1 : place.ld;
    return {data + place.offset, place.rows, place.cols, row_stride, col_stride, place.conjugate};
  }

  [[nodiscard]] Strided<T> as_strided(Index count) const {
    const Layout first = workload.first_layout();
    return strided(view(first), (first.*role).footprint(), count);
  }

  [[nodiscard]] Batch<T> as_gathered() const {
    std::vector<T*> pointers(workload.items.size());
    for (Index i = 0; i < workload.count(); ++i) {
      pointers[i] = view(workload.layout(workload.items[i])).data;
    }
    return gathered(view(workload.first_layout()), std::move(pointers));
  }

  [[nodiscard]] std::vector<Matrix<T>> as_list() const {
    std::vector<Matrix<T>> views(workload.items.size());
    for (Index i = 0; i < workload.count(); ++i) {
      views[i] = view(workload.layout(workload.items[i]));
    }
    return views;
  }
};

template <class T>
std::function<void()> typed_call(Operands& operands) {
  Queue& queue = operands.queue();
  const Workload& workload = operands.workload();
  const BatchMaker<const T> a{reinterpret_cast<const T*>(operands.a()), workload, &Layout::a};
  const BatchMaker<const T> b{reinterpret_cast<const T*>(operands.b()), workload, &Layout::b};
  const BatchMaker<T> c{reinterpret_cast<T*>(operands.c()), workload, &Layout::c};

  const auto bind = [&](const auto&... batches) -> std::function<void()> {
    return [&queue, &workload, batches...] { submit(queue, workload, batches...); };
  };
  if (workload.shape.mixed) {
    return bind(a.as_list(), b.as_list(), c.as_list());
  }
  if (workload.shape.form.gathered) {
    return bind(a.as_gathered(), b.as_gathered(), c.as_gathered());
  }
  const Index count = workload.count();
  if (workload.shape.form.summed) {
    return [&queue, left = a.as_strided(count), right = b.as_strided(count),
            sums = summed(c.as_strided(workload.outputs), workload.targets)] {
      gemm(queue, 1, left, right, 1, sums);
    };
  }
  return bind(a.as_strided(count), b.as_strided(count), c.as_strided(count));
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
  Queue& queue = operands.queue();
  std::function<void()> call = make_call(operands);
  if (operands.workload().shape.form.planned) {
    call = [&queue, plan = queue.plan(call)] { queue.run(plan); };
  }
  return [&queue, call = std::move(call), calls_per_sync](int calls) {
    for (int done = 1; done <= calls; ++done) {
      call();
      if (done % calls_per_sync == 0 || done == calls) {
        queue.sync();
      }
    }
  };
}

}  // namespace shoal::measure
