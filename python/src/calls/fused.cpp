// A call of a fused function. python/shoal/_fuse.py sorts its arguments, and traces it.

#include "bindings.hpp"
#include "calls/bad_items.hpp"
#include "calls/call.hpp"
#include "calls/tape.hpp"

#include <shoal/detail/fused_call.hpp>

#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>
#include <map>

namespace shoal::python {
namespace {

/// As Python holds one. Its last owner may be a thread without the GIL.
struct SharedTape {
  std::shared_ptr<const Tape> tape;
};

/// The tapes of one call.
struct Tapes {
  struct Entry {
    std::shared_ptr<const Tape> tape;
    Index first_number = 0;  ///< Where its own lie in the call's column of numbers.
    Index numbers = 0;
  };

  std::map<Shape, Entry> by_sizes;   // the rows and columns of each array
  std::vector<const Tape*> by_item;  // one for all, unless the batch is listed

  [[nodiscard]] const Tape& any() const { return *by_sizes.begin()->second.tape; }
  [[nodiscard]] bool can_fail() const {
    return std::ranges::any_of(
        by_sizes, [](const auto& entry) { return !entry.second.tape->complaints().empty(); });
  }

  void replay(detail::ElementType type, std::size_t arrays, std::span<detail::Node> values) const {
    Shape sizes;
    for (const detail::Node& value : values.first(arrays)) {
      sizes.insert(sizes.end(), {value.rows, value.cols});
    }
    const auto& [tape, first, count] = by_sizes.at(sizes);
    std::vector<detail::Node> inputs(values.begin(), values.begin() + static_cast<Index>(arrays));
    if (count > 0) {
      inputs.push_back(
          detail::record(detail::Verb::block, type, {values[arrays]}, {first, 0, count, 1}));
    }
    tape->replay(type, std::move(inputs), values.last(tape->outputs().size()));
  }
};

class TracedCall {
 public:
  /// With `in_double` it computes in double precision, whatever that of the arrays and results.
  TracedCall(std::string_view routine, const std::vector<std::string_view>& names,
             const nb::list& arrays, bool in_double, nb::handle queue)
      : call_(routine, queue) {
    inputs_.reserve(names.size());
    for (const std::string_view name : names) {
      inputs_.push_back(call_.input(name, arrays[inputs_.size()], Vector::column_or_number));
    }
    dtype_ = inputs_.back().dtype;  // an empty list before the first array has none of its own
    working_ = in_double ? double_of(dtype_) : dtype_;
    for (Stack& input : inputs_) {
      input.dtype = dtype_;
      listed_ |= input.listed;
      check_list(input);
    }
    batch_ = call_.common_batch(inputs_);
  }

  /// `tracer(dtype, shapes, item)` gives a tape, whether its one result stands for itself, and the
  /// numbers that it takes. The items of an empty list count as 0x0.
  void trace(nb::handle tracer) {
    const Index items = listed_ ? batch_[0] : 1;
    const Size nothing{0, 0};
    Shape sizes;
    for (Index i = 0; i < std::max<Index>(items, 1); ++i) {
      const auto size_in = [&](const Stack& input) -> const Size& {
        return input.items.empty() ? nothing : input.sample(i);
      };
      sizes.clear();
      for (const Stack& input : inputs_) {
        sizes.insert(sizes.end(), {size_in(input).rows, size_in(input).cols});
      }
      auto& [tape, first_number, numbers] = tapes_->by_sizes[sizes];
      if (!tape) {
        nb::list shapes;
        for (const Stack& input : inputs_) {
          shapes.append(to_tuple(size_in(input).shape()));
        }
        const nb::object traced = tracer(traits(working_).name, nb::tuple(shapes),
                                         listed_ && items > 0 ? nb::cast(i) : nb::none());
        tape = nb::cast<const SharedTape&>(traced[0]).tape;
        single_ = nb::cast<bool>(traced[1]);
        first_number = std::ssize(numbers_);
        for (const nb::handle number : traced[2]) {
          numbers_.push_back(nb::cast<std::complex<double>>(number));
          ++numbers;
        }
      }
      if (items > 0) {
        tapes_->by_item.push_back(tape.get());
      }
    }
  }

  nb::object run(nb::handle out, nb::handle info) {
    const std::vector<Wanted> wanted = wanted_results();
    const std::vector<Stack> results = call_.results(out, wanted, single_);
    const auto is_empty = [](const Stack& stack) { return stack.is_empty(); };
    if (info.is_none() && std::ranges::all_of(results.empty() ? inputs_ : results, is_empty)) {
      return call_.finish();
    }
    const bool checks = info.is_none() && tapes_->can_fail();
    const std::span<std::int32_t> codes = checks ? checked()
                                          : info.is_none()
                                              ? std::span<std::int32_t>()
                                              : take_info(call_, info, batch_, inputs_);
    const bool aside =
        (checks && call_.guards_out()) ||
        std::ranges::any_of(inputs_, [&](const Stack& in) { return call_.clashes_with_out(in); });

    std::vector<Stack> operands;
    operands.reserve(inputs_.size() + 1 + results.size());
    for (const Stack& input : inputs_) {
      operands.push_back(call_.as_type(input, working_).broadcast(batch_));
    }
    if (!numbers_.empty()) {
      operands.push_back(column_of(numbers_));
    }
    const std::size_t first_output = operands.size();
    for (const auto& [layout, dtype] : wanted) {
      const DType own = dtype == dtype_ ? working_ : real_of(working_);
      operands.push_back(aside || own != dtype ? call_.scratch(layout, own)
                                               : results[operands.size() - first_output]);
    }
    if (count_of(batch_) > 0) {
      add_step(operands, first_output, codes);
    }
    if (checks) {
      call_.settle();
    }
    for (std::size_t k = 0; k < results.size(); ++k) {
      deliver(operands[first_output + k], results[k]);
    }
    return call_.finish();
  }

 private:
  // The library tells the tapes apart by sizes, in which a vector and a column are alike.
  void check_list(const Stack& list) const {
    for (Index i = 1; i < std::ssize(list.items); ++i) {
      if (list.items[i].shape().size() != list.items[0].shape().size()) {
        call_.subject(list.name, i)
            .refuse(PyExc_ValueError,
                    fmt::format("has the shape {}, but must have as many axes as {}[0]",
                                shape_text(list.items[i].shape()), list.name));
      }
    }
    const auto is_single = [&](const Stack& other) {
      return &other == &list || (!other.listed && other.batch.empty());
    };
    if (std::ranges::all_of(inputs_, is_single)) {
      call_.refuse_rows(list, list, [] { return true; });
    }
  }

  [[nodiscard]] std::vector<Wanted> wanted_results() const {
    const auto dtype_of = [&](const Tape::Output& output) {
      return output.kind == Tape::Kind::count  ? DType::int32
             : output.kind == Tape::Kind::real ? real_of(dtype_)
                                               : dtype_;
    };
    std::vector<Wanted> wanted;
    for (const Tape::Output& output : tapes_->any().outputs()) {
      wanted.push_back({{listed_, batch_, {}}, dtype_of(output)});
    }
    for (const Tape* const tape : tapes_->by_item) {
      if (tape->outputs().size() != wanted.size()) {
        call_.subject("the function")
            .refuse(PyExc_ValueError, "returns more results for some shapes than for others");
      }
      for (std::size_t k = 0; k < wanted.size(); ++k) {
        wanted[k].layout.sizes.push_back(tape->outputs()[k].size);
        wanted[k].dtype = dtype_of(tape->outputs()[k]) == dtype_ ? dtype_ : wanted[k].dtype;
      }
    }
    return wanted;
  }

  std::span<std::int32_t> checked() {
    const auto complaint = [tapes = tapes_, listed = listed_](Index item, Index code) {
      return tapes->by_item[listed ? item : 0]->complaints().at(code - 1);
    };
    return checked_codes(call_, inputs_.size() == 1 ? inputs_[0].name : "item", batch_, complaint,
                         tapes_->any().checks_input());
  }

  Stack column_of(const std::vector<std::complex<double>>& numbers) {
    Stack column = call_.scratch({false, {}, {{std::ssize(numbers), 1}}}, working_);
    call_.job().add([numbers, column, where = call_.where()](Queue& queue) {
      with_element(column.dtype, [&]<class T>(T) {
        T* next = reinterpret_cast<T*>(column.items[0].data);
        for (const std::complex<double> number : numbers) {
          queue.fill(next++, 1, narrowed<T>(number), where);
        }
      });
    });
    return column;
  }

  void add_step(const std::vector<Stack>& operands, std::size_t first_output,
                std::span<std::int32_t> codes) {
    call_.job().add([operands, first_output, codes, tapes = tapes_, arrays = inputs_.size(),
                     where = call_.where()](Queue& queue) {
      const std::vector<Erased> erased(operands.begin(), operands.end());
      std::vector<detail::FusedOperand> described;
      described.reserve(erased.size());
      for (const Erased& each : erased) {
        described.push_back({each.operand(), nullptr, described.size() >= first_output});
      }
      const auto body = [&](std::span<detail::Node> values) {
        tapes->replay(described[0].operand.type, arrays, values);
      };
      const DeviceSpan<std::int32_t> info{codes};
      detail::submit(
          queue,
          detail::FusedCall{described, body, codes.empty() ? nullptr : &detail::Access::state(info),
                            tapes->any().checks_input()},
          where);
    });
  }

  // A count is the low word of its double.
  void deliver(const Stack& computed, const Stack& result) {
    static_assert(std::endian::native == std::endian::little);
    if (result.dtype == DType::int32) {
      call_.job().copy(computed.leading(DType::int32), result);
    } else if (computed.name != result.name) {
      call_.job().convert(computed, result);
    }
  }

  Call call_;
  std::vector<Stack> inputs_;
  DType dtype_ = DType::float64;
  DType working_ = DType::float64;
  Shape batch_;
  std::vector<std::complex<double>> numbers_;
  bool listed_ = false;
  bool single_ = false;
  std::shared_ptr<Tapes> tapes_ = std::make_shared<Tapes>();
};

nb::object run_fused(std::string_view routine, const std::vector<std::string_view>& names,
                     const nb::list& arrays, nb::handle tracer, bool in_double, nb::handle out,
                     nb::handle info, nb::handle on) {
  TracedCall call(routine, names, arrays, in_double, on);
  call.trace(tracer);
  return call.run(out, info);
}

}  // namespace

void bind_fused(nb::module_& module) {
  nb::class_<SharedTape>(module, "Tape", nb::is_final())
      .def("__init__", [](SharedTape* self, const nb::iterable& steps, const nb::iterable& outputs,
                          std::vector<std::string> complaints) {
        new (self) SharedTape{std::make_shared<const Tape>(steps, outputs, std::move(complaints))};
      });
  bind_function(module, "run_fused", run_fused);
}

}  // namespace shoal::python
