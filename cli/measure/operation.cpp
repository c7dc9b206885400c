#include "measure/operation.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <optional>

namespace shoal::measure {
namespace {

constexpr std::array<std::string_view, 9> routine_names{"gemm",  "symm",  "hemm", "syrk", "herk",
                                                        "syr2k", "her2k", "trmm", "trsm"};
constexpr std::array<std::string_view, 4> type_letters{"s", "d", "c", "z"};
constexpr std::array<std::string_view, 4> type_words{"float", "double", "complex-float",
                                                     "complex-double"};

std::string lower_case(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

template <class Enum>
std::optional<Enum> find(std::span<const std::string_view> names, std::string_view text) {
  const auto found = std::ranges::find(names, text);
  return found == names.end() ? std::nullopt
                              : std::optional{static_cast<Enum>(found - names.begin())};
}

Type parse_type(const std::string& text) {
  for (const auto& names : {type_letters, type_words}) {
    if (const auto type = find<Type>(names, lower_case(text))) {
      return *type;
    }
  }
  throw InvalidArgument("unknown type \"" + text +
                        "\": use s, d, c or z, or float, double, complex-float or complex-double");
}

std::vector<Operation> on_types(Routine routine, const std::vector<Type>& types) {
  if (types.empty()) {
    return {{routine, is_hermitian(routine) ? Type::z : Type::d}};
  }
  std::vector<Operation> operations(types.size());
  std::ranges::transform(types, operations.begin(),
                         [routine](Type type) { return Operation{routine, type}; });
  return operations;
}

std::vector<Operation> all_routines(const std::vector<Type>& types) {
  std::vector<Operation> operations;
  for (std::size_t i = 0; i < routine_names.size(); ++i) {
    for (const Operation operation : on_types(static_cast<Routine>(i), types)) {
      // On a real type a Hermitian routine is the symmetric one over again.
      if (!is_hermitian(operation.routine) || is_complex(operation.type)) {
        operations.push_back(operation);
      }
    }
  }
  return operations;
}

std::vector<Operation> parse_routine(const std::string& given, const std::vector<Type>& types) {
  const std::string text = lower_case(given);
  if (text == "all") {
    return all_routines(types);
  }
  if (const auto routine = find<Routine>(routine_names, text)) {
    return on_types(*routine, types);
  }
  const auto type = find<Type>(type_letters, text.substr(0, 1));
  const auto routine = type ? find<Routine>(routine_names, text.substr(1)) : std::nullopt;
  if (!type || !routine) {
    throw InvalidArgument("unknown routine \"" + given +
                          "\": use gemm, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm or all");
  }
  if (!types.empty() && std::ranges::find(types, *type) == types.end()) {
    throw InvalidArgument(text + " is of type " + text[0] + ", but --type asks for another: say " +
                          text.substr(1));
  }
  return {{*routine, *type}};
}

}  // namespace

std::string_view name(Routine routine) { return routine_names[static_cast<std::size_t>(routine)]; }

std::string_view name(Type type) { return type_letters[static_cast<std::size_t>(type)]; }

std::string name(Operation operation) {
  return std::string{name(operation.type)}.append(name(operation.routine));
}

std::vector<Operation> select_operations(std::span<const std::string> routines,
                                         std::span<const std::string> types) {
  std::vector<Type> parsed(types.size());
  std::ranges::transform(types, parsed.begin(), parse_type);

  std::vector<Operation> selected;
  for (const std::string& routine : routines) {
    for (const Operation operation : parse_routine(routine, parsed)) {
      if (std::ranges::find(selected, operation) == selected.end()) {
        selected.push_back(operation);
      }
    }
  }
  return selected;
}

Work work_of(Operation operation, Index n) {
  const auto order = static_cast<double>(n);
  const double square = order * order;
  const double triangle = order * (order + 1) / 2;

  double multiplies = order * square;
  double adds = multiplies;
  double elements = 0;
  switch (operation.routine) {
    case Routine::gemm: elements = 4 * square; break;
    case Routine::symm:
    case Routine::hemm: elements = triangle + 3 * square; break;
    case Routine::syrk:
    case Routine::herk:
      multiplies = adds = order * triangle;
      elements = square + 2 * triangle;
      break;
    case Routine::syr2k:
    case Routine::her2k:
      adds += order;
      elements = 2 * square + 2 * triangle;
      break;
    case Routine::trmm:
    case Routine::trsm:
      multiplies = order * triangle;
      adds = multiplies - square;
      elements = triangle + 2 * square;
      break;
  }
  return {.flops = is_complex(operation.type) ? 6 * multiplies + 2 * adds : multiplies + adds,
          .bytes = elements * static_cast<double>(element_bytes(operation.type))};
}

}  // namespace shoal::measure
