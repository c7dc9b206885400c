#include "measure/operation.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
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

std::string name(Extent extent) {
  const std::string m = std::to_string(extent.m);
  return extent == Extent{extent.m}
             ? m
             : m + 'x' + std::to_string(extent.n) + 'x' + std::to_string(extent.k);
}

Extent parse_extent(std::string_view text) {
  std::vector<Index> sizes;
  bool valid = true;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view word = text.substr(start, text.find('x', start) - start);
    start += word.size() + 1;
    Index& size = sizes.emplace_back();
    const char* end = word.data() + word.size();
    valid = valid && std::from_chars(word.data(), word.data() + word.size(), size).ptr == end &&
            size >= 1 && size <= 32768;
  }
  if (!valid || (sizes.size() != 1 && sizes.size() != 3)) {
    throw InvalidArgument("bad size \"" + std::string{text} +
                          "\": use N or MxNxK, each from 1 to 32768");
  }
  return sizes.size() == 1 ? Extent{sizes[0]} : Extent{sizes[0], sizes[1], sizes[2]};
}

Work work_of(Operation operation, Extent extent) {
  const auto m = static_cast<double>(extent.m);
  const auto n = static_cast<double>(extent.n);
  const auto k = static_cast<double>(extent.k);
  const auto triangle = [](double order) { return order * (order + 1) / 2; };

  double multiplies = m * n * k;
  double adds = multiplies;
  double elements = 0;
  switch (operation.routine) {
    case Routine::gemm: elements = m * k + k * n + 2 * m * n; break;
    case Routine::symm:
    case Routine::hemm: elements = triangle(k) + 3 * m * n; break;
    case Routine::syrk:
    case Routine::herk:
      multiplies = adds = k * triangle(m);
      elements = m * k + 2 * triangle(m);
      break;
    case Routine::syr2k:
    case Routine::her2k:
      adds += m;
      elements = 2 * m * k + 2 * triangle(m);
      break;
    case Routine::trmm:
    case Routine::trsm:
      multiplies = m * n * (k + 1) / 2;
      adds = multiplies - m * n;
      elements = triangle(k) + 2 * m * n;
      break;
  }
  return {.flops = is_complex(operation.type) ? 6 * multiplies + 2 * adds : multiplies + adds,
          .bytes = elements * static_cast<double>(element_bytes(operation.type))};
}

}  // namespace shoal::measure
