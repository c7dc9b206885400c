// The names of the options.

#include <shoal/blaspp/types.hpp>

#include "support/format.hpp"
#include "support/text.hpp"

#include <array>

namespace shoal::blaspp::detail {
namespace {

struct OptionName {
  char kind;
  char letter;
  const char* brief;
  const char* enumerator = brief;
};

constexpr std::array<OptionName, 12> option_names{{
    {'l', 'C', "col", "colmajor"},
    {'l', 'R', "row", "rowmajor"},
    {'o', 'N', "notrans"},
    {'o', 'T', "trans"},
    {'o', 'C', "conj", "conjtrans"},
    {'u', 'L', "lower"},
    {'u', 'U', "upper"},
    {'u', 'G', "general"},
    {'d', 'N', "nonunit"},
    {'d', 'U', "unit"},
    {'s', 'L', "left"},
    {'s', 'R', "right"},
}};

}  // namespace

const char* option_name(char kind, char letter) noexcept {
  for (const OptionName& option : option_names) {
    if (option.kind == kind && option.letter == letter) {
      return option.brief;
    }
  }
  return "?";
}

char option_letter(char kind, const std::string& name) {
  const std::string text = lower_case(name);
  for (const OptionName& option : option_names) {
    if (option.kind == kind && (text == std::string{option.brief[0]} || text == option.brief ||
                                text == option.enumerator)) {
      return option.letter;
    }
  }
  throw InvalidArgument(
      formatted("from_string: \"{}\" is no value of this option", one_line(name)));
}

}  // namespace shoal::blaspp::detail
