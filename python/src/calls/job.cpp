#include "calls/job.hpp"

#include "gil.hpp"

namespace shoal::python {
namespace {

// A later use on one queue stands for the earlier ones there, unless it only reads and they wrote.
void note_use(Storage& storage, const std::shared_ptr<const Pending>& call, bool writes) {
  std::erase_if(storage.uses, [&](const Storage::Use& use) {
    const auto earlier = use.call.lock();
    return !earlier || (earlier->queue == call->queue && (writes || !use.writes));
  });
  storage.uses.push_back({call, writes});
}

}  // namespace

Job::Job(std::string_view routine, nb::handle queue) : routine_(routine), waits_(queue.is_none()) {
  constexpr std::size_t usual_operands = 6;
  memory_.reserve(usual_operands);
  SharedQueue::close_abandoned();
  if (waits_) {
    return;
  }
  if (!nb::try_cast(queue, queue_, false)) {
    Subject{routine, "queue"}.refuse(
        PyExc_TypeError,
        fmt::format("is of type {}, but must be a shoal.Queue", nb::inst_name(queue).c_str()));
  }
  queue_->log()->retire_finished();
  queue_->log()->hold_back();
  lock_ = queue_->lock();
}

void Job::place(DeviceId device) {
  if (!queue_) {
    queue_ = SharedQueue::borrow(device);
  }
}

Tensor Job::take(nb::handle object, const Subject& subject, bool writes) {
  const auto admit = [&](DeviceId where, bool foreign) {
    if (!queue_) {
      place(where);
      placed_by_ = subject.argument;
    }
    if (where != device() && !(is_host(where) && is_host(device()))) {
      subject.refuse(PyExc_ValueError,
                     fmt::format("is on {}, but {} is on {}; shoal.to_device copies an array",
                                 to_string(where), placed_by_, to_string(device())));
    }
    return foreign ? queue_->stream() : std::nullopt;
  };
  return checked(import_array(object, subject, writes, std::cref(admit)), subject, writes);
}

Tensor Job::take_anywhere(nb::handle object, const Subject& subject, bool writes) {
  std::shared_ptr<SharedQueue> other;
  const auto admit = [&](DeviceId where, bool foreign) -> std::optional<std::uintptr_t> {
    if (is_host(where)) {
      return std::nullopt;
    }
    place(where);
    if (foreign && where != device()) {
      other = SharedQueue::borrow(where);
    }
    return foreign ? (other ? other : queue_)->stream() : std::nullopt;
  };
  Tensor tensor = import_array(object, subject, writes, std::cref(admit));
  if (other) {
    other->sync();
  }
  return checked(std::move(tensor), subject, writes);
}

Tensor Job::checked(Tensor tensor, const Subject& subject, bool writes) {
  if (writes && !tensor.writable) {
    subject.refuse(PyExc_ValueError, "is read-only");
  }
  use(tensor, writes);
  if (Staging* const staging = staging_of(tensor)) {
    memory_.push_back({std::move(staging->original_storage), writes});
    // An output is read too, since a call may use it or write only a part of it.
    to_staging_.emplace_back(staging->original, ByteView::of(tensor));
    if (writes) {
      from_staging_.emplace_back(ByteView::of(tensor), staging->original);
    }
  }
  return tensor;
}

Tensor Job::allocate(DType dtype, const Shape& shape, MemoryKind kind) {
  place(DeviceId::cpu());
  Tensor tensor = python::allocate(queue_->queue(), dtype, shape, kind, where_);
  // Pinned memory is read by the check. Any other can serve the next call, before this one has run.
  memory_.push_back({tensor.storage, true, kind == MemoryKind::device});
  return tensor;
}

void Job::use(const Tensor& tensor, bool writes) { memory_.push_back({tensor.storage, writes}); }

void Job::copy(const Stack& from, const Stack& to) {
  if (to.is_empty()) {
    return;
  }
  add([from = from.broadcast(to.batch), to, where = where_](Queue& queue) {
    const auto copy_as = [&]<class T>(T) {
      Typed<T>{to}.as_output(
          [&](const auto& output) { shoal::copy(queue, Typed<T>{from}.input(), output, where); });
    };
    to.dtype == DType::int32 ? copy_as(std::int32_t{}) : with_element(to.dtype, copy_as);
  });
}

void Job::copy(const Tensor& from, const Tensor& to) {
  if (!from.is_contiguous() || !to.is_contiguous()) {
    return copy(Stack::of(from), Stack::of(to));
  }
  add([source = from.data, target = to.data, bytes = count_of(to.shape) * traits(to.dtype).size,
       where = where_](Queue& queue) { queue.copy(source, target, bytes, where); });
}

void Job::convert(const Stack& from, const Stack& to) {
  if (from.dtype == to.dtype || to.is_empty()) {
    return copy(from, to);
  }
  if (is_complex(from.dtype) != is_complex(to.dtype)) {
    add([to, where = where_](Queue& queue) {
      with_output(to, [&](auto zero, const auto& output) { fill(queue, zero, output, where); });
    });
    return convert(from, to.leading(real_of(to.dtype)));
  }
  add([from = from.broadcast(to.batch), to, where = where_](Queue& queue) {
    detail::call(queue, detail::Routine::convert, where, Erased(from).operand(),
                 Erased(to).operand());
  });
}

void Job::zero_beyond(const Stack& squares, Uplo kept) {
  add([squares, kept, where = where_](Queue& queue) {
    with_output(squares, [&](auto zero, const auto& output) {
      fill(queue, kept == Uplo::lower ? Uplo::upper : Uplo::lower, Diag::unit, zero, output, where);
    });
  });
}

Job::Step Job::on_host(Transfers transfers) const {
  return [all = std::make_shared<const Transfers>(std::move(transfers)),
          where = where_](Queue& queue) {
    queue.call(
        [all] {
          for (const auto& [from, to] : *all) {
            copy_elements(from, to);
          }
        },
        where);
  };
}

void Job::keep(Pending call, std::size_t commands) {
  call.memory.reserve(memory_.size());
  for (const Operand& operand : memory_) {
    if (!operand.in_queue_order) {
      call.memory.push_back(operand.storage);
    }
  }
  const auto kept = queue_->keep(std::move(call), commands);
  for (const Operand& operand : memory_) {
    if (operand.storage->is_for_one_call) {
      continue;
    }
    note_use(*operand.storage, kept, operand.writes);
    if (operand.writes) {
      operand.storage->written_in = queue_->log();
      operand.storage->written_by = queue_->log()->count();
    }
  }
}

void Job::finish() {
  if (!from_staging_.empty()) {
    add(on_host(std::exchange(from_staging_, {})));
  }
  run();
}

void Job::run() {
  place(DeviceId::cpu());
  Queue& queue = queue_->queue();
  std::vector<std::shared_ptr<const Pending>> before;
  for (const Operand& operand : memory_) {
    if (waits_ && !operand.writes) {
      await_calls_on(*operand.storage, false);
    }
    std::ranges::move(conflicts(*operand.storage, operand.writes, queue.id()),
                      std::back_inserter(before));
  }
  Pending call;
  call.after.assign(before.begin(), before.end());
  if (waits_) {
    await(call.after);  // here, where Ctrl-C can still end the call
  }
  if (!to_staging_.empty()) {
    steps_.insert(steps_.begin(), on_host(std::exchange(to_staging_, {})));
  }
  const std::vector<Step> steps = std::exchange(steps_, {});
  call.check = std::exchange(check_, nullptr);

  // Whatever fails, the steps that were queued must be waited for, or keep their memory.
  std::exception_ptr failure;
  const auto attempt = [&](const auto& action) {
    try {
      action();
    } catch (const std::exception&) {
      failure = failure ? failure : std::current_exception();
    }
  };
  {
    const Unlocked unlocked;
    attempt([&] {
      for (const auto& earlier : before) {
        queue.wait(earlier->done, where_);
      }
      const auto submit = [&] {
        for (const Step& step : steps) {
          step(queue);
        }
      };
      // Such a device takes a copy into `out` and may then refuse the arithmetic. A plan is all or
      // nothing.
      queue.device().support(Precision::fp64) == Support::none
          ? queue.run(queue.plan(submit), where_)
          : submit();
    });
    attempt([&] { waits_ ? queue.sync() : void(call.done = queue.record(where_)); });
    if (waits_ && !failure && call.check) {
      call.check();
    }
  }

  if (!waits_) {
    call.check = failure ? nullptr : std::move(call.check);
    keep(std::move(call), before.size() + steps.size() + 1);
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace shoal::python
