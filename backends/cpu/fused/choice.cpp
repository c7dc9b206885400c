#include "cpu/fused/choice.hpp"

#include "cpu/fused/generator/machine_code.hpp"
#include "support/fork.hpp"
#include "support/format.hpp"
#include "support/math/long_sum.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

namespace shoal::cpu {
namespace {

/// What a function would come to as a tape, in real numbers.
struct TapeSize {
  double operations = 0;  ///< For each bundle.
  double formulas = 0;    ///< To be written out.
  bool has_long_sums = false;

  explicit TapeSize(const ops::Function& function) {
    using Kind = ops::Step::Kind;
    const double parts = math::is_complex(function.type) ? 2 : 1;
    for (const ops::Step& step : function.steps) {
      const bool renames = step.kind == Kind::turn || step.kind == Kind::block ||
                           step.kind == Kind::diagonal || step.kind == Kind::mirror ||
                           step.kind == Kind::set || step.kind == Kind::zeros;
      const double own = function.multiply_adds(step) * parts * parts;
      operations += step.shared || renames ? 0 : own;
      formulas += own;
      has_long_sums |= step.kind == Kind::sum || step.kind == Kind::norm
                           ? own > 4 * math::short_sum
                           : std::max(step.rows, step.cols) > math::short_sum;
    }
  }
};

}  // namespace

std::optional<Way> wanted_way() {
  return immortal<Lazy<std::optional<Way>>>().get([]() -> std::optional<Way> {
    const auto text = environment("SHOAL_FUSE");
    if (!text) {
      return std::nullopt;
    }
    const std::string word = lower_case(*text);
    if (word != "steps" && word != "lanes" && word != "code") {
      throw InvalidArgument(
          formatted("SHOAL_FUSE is \"{}\", but must be code, lanes or steps", *text));
    }
    return word == "steps" ? Way::steps : word == "lanes" ? Way::lanes : Way::code;
  });
}

WayChooser::WayChooser(const ops::Fused& op, Isa isa) : op_(op), isa_(isa) {
  double bytes = 0;
  for (const ops::Fused::Bin& bin : op.bins()) {
    bytes += op.cost(bin).bytes;
  }
  from_memory_ = bytes > tune("MEM", 1e6);
}

LaneManner WayChooser::next(const ops::Fused::Bin& bin) {
  const TapeSize size(*bin.shape.function);
  const std::optional<Way> wanted = wanted_way();
  if (wanted == Way::steps || size.has_long_sums || size.formulas > 2e6 || spent_ > 2e7) {
    return {Way::steps};
  }
  spent_ += size.formulas;
  return {has_generator(isa_) && wanted != Way::lanes ? Way::code : Way::lanes, (int)tune("TOG", size.operations < 600 ? 2 : 1), from_memory_};
}

}  // namespace shoal::cpu
