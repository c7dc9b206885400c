#include "ops/fused/lower_fused.hpp"

#include "ops/lowering/interner.hpp"
#include "ops/lowering/lists.hpp"

#include <algorithm>
#include <utility>

namespace shoal::ops {

/// What tells the items of one bin from those of another.
struct ItemShapes {
  std::vector<Region> operands;
  Uplo uplo = Uplo::lower;

  friend bool operator==(const ItemShapes&, const ItemShapes&) = default;
};

inline std::uint64_t hash_of(const ItemShapes& shapes) {
  std::uint64_t hash = 0;
  for (const Region& region : shapes.operands) {
    hash = mix(hash, static_cast<Index>(hash_of(region)));
  }
  return hash;
}

namespace {

class FusedArguments final : public Arguments {
 public:
  FusedArguments(const OperandChecker& checker, const FusedCall& call, const Fused& op)
      : Arguments(checker), call_(call), op_(op), parts_(call.parameters.size()) {
    list_.reserve(call.parameters.size() + 1);
    for (std::size_t k = 0; k < call.parameters.size(); ++k) {
      const auto& [name, given, replaceable] = call.parameters[k];
      const auto any_bin = [&](bool (Port::*test)() const) {
        return std::ranges::any_of(op.bins(), [&](const Fused::Bin& bin) {
          return (bin.shape.function->ports[k].*test)();
        });
      };
      if (any_bin(&Port::is_used)) {
        list_.push_back(of_operand(name, given.operand, checker.length(name, given.operand), k,
                                   any_bin(&Port::is_written)));
      }
    }
    if (call.info != nullptr) {
      list_.push_back(of_span("info", *call.info, call.info->entry_size, true));
    }
    all_ = list_;
  }

  // A summed output is a plan's, whose check of all items follows.
  [[nodiscard]] Index output_of(const Argument& output, Index i) const override {
    return std::min(i, output.count - 1);
  }

  [[nodiscard]] Overwriting overwriting(const Argument& output,
                                        const Argument& other) const override {
    return output.operand != nullptr && other.operand != nullptr && !other.written &&
                   !op_.operands[output.position].summed &&
                   call_.parameters[other.position].replaceable
               ? Overwriting::same_elements
               : Overwriting::never;
  }

 private:
  [[nodiscard]] const Parts& parts(std::size_t position) const override {
    if (parts_[position]) {
      return *parts_[position];
    }
    Parts& parts = parts_[position].emplace();
    const auto part_in = [&](const Fused::Bin& bin) {
      const Port& port = bin.shape.function->ports[position];
      return port.is_written() || op_.operands[position].summed ? Part::all : port.read;
    };
    parts.of_all = part_in(op_.bins().front());
    for (const Fused::Bin& bin : op_.bins()) {
      if (part_in(bin) != parts.of_all &&
          call_.parameters[position].given.operand.form == Form::lone) {
        parts.of_all = Part::all;
      } else if (part_in(bin) != parts.of_all) {
        parts.by_item.resize(op_.items, parts.of_all);
        for (Index i = bin.first; i < bin.end(); ++i) {
          parts.by_item[op_.number(i)] = part_in(bin);
        }
      }
    }
    return parts;
  }

  const FusedCall& call_;
  const Fused& op_;
  std::vector<Argument> list_;
  mutable std::vector<std::optional<Parts>> parts_;
};

class FusedLowering : public OperandChecker {
 public:
  FusedLowering(const FusedCall& call, Fused& lowered)
      : OperandChecker(call.name), call_(call), lowered_(lowered), count_(call.parameters.size()) {
    lowered.type = operand(0).type;
    lowered.has_info = call.info != nullptr;
    lowered.operands.reserve(count_);
    for (const auto& [name, given, replaceable] : call.parameters) {
      lowered.operands.push_back({name, {}, given.targets != nullptr});
      given.targets != nullptr ? agree("targets", given.targets->size) : agree(name, given.operand);
    }
    agree("uplo", call.uplo);
    check_span("info", call.info, items(), "one for each item");
  }

  void run(const MemoryCheck& check_memory) {
    if (items() == 0) {
      return;
    }
    bool uniform = call_.uplo == nullptr || !call_.uplo->per_item;
    for (std::size_t k = 0; k < count_; ++k) {
      uniform &= operand(k).form != Form::listed && !is_summed(k);
      if (operand(k).form == Form::strided && length(name_of(k), operand(k)) > 0) {
        check_strided(name_of(k), operand(k));
      }
    }
    uniform ? lower_uniform() : lower_mixed();
    lower_span(call_.info, sizeof(std::int32_t), lowered_.order, lowered_.info);
    const FusedArguments arguments(*this, call_, lowered_);
    if (check_memory.always || arguments.lie_close()) {
      check_memory.run(arguments);
    }
    const auto is_idle = [](const Fused::Bin& bin) { return bin.shape.function->steps.empty(); };
    if (!lowered_.has_info && std::ranges::all_of(lowered_.bins(), is_idle)) {
      lowered_.items = 0;
    }
  }

 private:
  [[nodiscard]] const Operand& operand(std::size_t k) const {
    return call_.parameters[k].given.operand;
  }
  [[nodiscard]] const char* name_of(std::size_t k) const { return call_.parameters[k].name; }
  [[nodiscard]] bool is_summed(std::size_t k) const { return lowered_.operands[k].summed; }

  [[nodiscard]] bool is_shared(std::size_t k) const {
    const auto stands_still = [](Repeat level) { return level.stride == 0 || level.count == 1; };
    return items() > 1 && !is_summed(k) && !is_list(operand(k)) &&
           std::ranges::all_of(repeats(operand(k)), stands_still);
  }

  // Which of operand k's matrices item i takes.
  [[nodiscard]] Index entry_of(std::size_t k, Index i) const {
    return is_summed(k) ? checked_target(*call_.parameters[k].given.targets, i,
                                         length(name_of(k), operand(k)), name_of(k))
                        : i;
  }
  [[nodiscard]] View view_of(std::size_t k, Index i) const {
    return item_view(operand(k), entry_of(k, i));
  }

  void describe_item(Index i, ItemShapes& shapes) const {
    shapes.uplo = option<Uplo>(call_.uplo, i);
    shapes.operands.resize(count_);
    for (std::size_t k = 0; k < count_; ++k) {
      const View view = view_of(k, i);
      if (view.short_ld) {
        check_view(name_of(k), view, operand(k), i);
      }
      shapes.operands[k] = {view.rows, view.cols,
                            layout_of(view, view.conjugate && math::is_complex(operand(k).type))};
    }
  }

  // Item i is the first that has these shapes and layouts.
  FusedShape shape_for(const ItemShapes& shapes, Index i) {
    FusedShape shape;
    shape.layouts.reserve(count_);
    for (std::size_t k = 0; k < count_; ++k) {
      check_view(name_of(k), view_of(k, i), operand(k), i);
      shape.layouts.push_back(shapes.operands[k].layout);
    }
    shape.function = is_uniform_ ? record(shapes, i) : function_for(shapes, i);
    for (std::size_t k = 0; k < count_; ++k) {
      if (shape.function->ports[k].is_written()) {
        check_output_view(name_of(k), view_of(k, i), operand(k), i);
      }
    }
    return shape;
  }

  std::shared_ptr<const Function> function_for(ItemShapes shapes, Index i) {
    for (Region& region : shapes.operands) {
      region.layout = {};
    }
    const Index id = sizes_.intern(shapes);
    if (id == std::ssize(functions_)) {
      functions_.push_back(record(shapes, i));
    }
    return functions_[id];
  }

  [[nodiscard]] std::shared_ptr<const Function> record(const ItemShapes& shapes, Index i) const {
    check_uplo(shapes.uplo, i);
    Recorder recorder(*this, i, lowered_.type);
    std::vector<Node> nodes;
    nodes.reserve(count_);
    for (std::size_t k = 0; k < count_; ++k) {
      const Region& region = shapes.operands[k];
      nodes.push_back(recorder.parameter(
          name_of(k), {region.m, region.n, operand(k).type != lowered_.type, is_shared(k)}));
    }
    call_.body(recorder, nodes, shapes.uplo);
    for (std::size_t k = 0; k < count_; ++k) {
      recorder.assign(k, name_of(k), nodes[k]);
    }
    auto function = std::make_shared<const Function>(std::move(recorder).finish());
    for (std::size_t k = 0; k < count_; ++k) {
      check_port(function->ports[k], k, i);
    }
    return function;
  }

  void check_port(const Port& port, std::size_t k, Index i) const {
    if (port.assigned && !call_.parameters[k].given.writable) {
      refuse(i, "{} is assigned to, but its elements are const", name_of(k));
    }
    if (port.assigned && operand(k).form == Form::lone && port.shared) {
      refuse(
          whole_batch,
          "{} is assigned to, but it is one matrix that is shared by {} items; give each item an "
          "output of its own",
          name_of(k), items());
    }
    if (is_summed(k) && port.read != Part::none) {
      refuse(i,
             "{} is summed, so its first value cannot be used; assign the item's term to it with "
             "=, and that is added",
             name_of(k));
    }
    if (port.is_written() && operand(k).form == Form::strided) {
      check_strided_output(name_of(k), operand(k));
    }
  }

  void lower_uniform() {
    ItemShapes shapes;
    describe_item(0, shapes);
    is_uniform_ = true;
    lowered_.only_bin = {shape_for(shapes, 0), 0, items()};
    lowered_.items = items();
    for (std::size_t k = 0; k < count_; ++k) {
      if (lowered_.only_bin.shape.function->ports[k].is_used() &&
          lower_addresses(operand(k), 0, lowered_.operands[k].addresses)) {
        for (Index i = 0; i < items(); ++i) {
          checked_address(name_of(k), operand(k), i);
        }
      }
    }
  }

  void lower_mixed() {
    Interner<ItemShapes> known;
    std::vector<FusedShape> shapes;
    auto ids = list_of<Index>(items());
    ItemShapes current;
    for (Index i = 0; i < items(); ++i) {
      describe_item(i, current);
      if (ids[i] = known.intern(current); ids[i] == std::ssize(shapes)) {
        shapes.push_back(shape_for(current, i));
      }
    }
    make_bins(shapes, ids, lowered_);
    for (std::size_t k = 0; k < count_; ++k) {
      list_addresses(k);
    }
  }

  void list_addresses(std::size_t k) {
    Fused::Operand& lowered = lowered_.operands[k];
    // With one bin the items keep their order, and so do evenly spaced addresses.
    const bool spaced =
        is_shared(k) || (lowered_.bins().size() == 1 && !is_summed(k) && !is_list(operand(k)));
    if (spaced) {
      lower_addresses(operand(k), 0, lowered.addresses);
    } else {
      lowered.addresses.list = list_of<void*>(items());
    }
    auto targeted = list_of<Index>(is_summed(k) ? length(name_of(k), operand(k)) : 0, dropped);
    Interner<Region> regions;
    for (const Fused::Bin& bin : lowered_.bins()) {
      const Port& port = bin.shape.function->ports[k];
      const Index end = !port.is_used() ? bin.first : spaced ? bin.first + 1 : bin.end();
      const Index region =
          is_summed(k) ? regions.intern({port.rows, port.cols, bin.shape.layouts[k]}) : dropped;
      for (Index i = bin.first; i < end; ++i) {
        const Index entry = entry_of(k, lowered_.number(i));
        void* const address = checked_address(name_of(k), operand(k), entry);
        if (!spaced) {
          lowered.addresses.list[i] = address;
        }
        if (is_summed(k)) {
          targeted[entry] = region;
        }
      }
    }
    if (is_summed(k)) {
      make_bins(std::move(regions).take(), targeted, lowered.outputs);
      for (const Index entry : lowered.outputs.order) {
        lowered.output_addresses.list.push_back(displaced(item_address(operand(k), entry), 0));
      }
    }
  }

  const FusedCall& call_;
  Fused& lowered_;
  const std::size_t count_;  // of the operands
  bool is_uniform_ = false;
  Interner<ItemShapes> sizes_;  // without layouts
  std::vector<std::shared_ptr<const Function>> functions_;
};

}  // namespace

void lower(const FusedCall& call, const MemoryCheck& check_memory, Fused& lowered) {
  FusedLowering(call, lowered).run(check_memory);
}

}  // namespace shoal::ops
