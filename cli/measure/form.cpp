#include "measure/form.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace shoal::measure {
namespace {

struct FormWord {
  std::string_view text;
  bool Form::* flag;
};

constexpr std::array<FormWord, 10> form_words{{{"row-major", &Form::row_major},
                                               {"transposed", &Form::transposed},
                                               {"right", &Form::right},
                                               {"upper", &Form::upper},
                                               {"gathered", &Form::gathered},
                                               {"padded", &Form::padded},
                                               {"misaligned", &Form::misaligned},
                                               {"summed", &Form::summed},
                                               {"ragged", &Form::ragged},
                                               {"plan", &Form::planned}}};

}  // namespace

std::string name(Form form) {
  std::string text;
  for (const FormWord& word : form_words) {
    if (form.*word.flag) {
      text.append(text.empty() ? "" : "+").append(word.text);
    }
  }
  return text.empty() ? "plain" : text;
}

Form parse_form(std::string_view text) {
  Form form;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view given = text.substr(start, text.find('+', start) - start);
    start += given.size() + 1;
    if (const auto* word = std::ranges::find(form_words, given, &FormWord::text);
        word != form_words.end()) {
      form.*word->flag = true;
    } else if (given != "plain") {
      std::string message = "unknown form \"" + std::string{given} + "\": use plain";
      for (const FormWord& known : form_words) {
        message.append(", ").append(known.text);
      }
      throw InvalidArgument(message + ", or several joined by +");
    }
  }
  return form;
}

bool has_form(const Routine& routine, Form form, bool mixed) {
  const testkit::Structure of_first = routine.matrices.front().structure;
  const bool mirrored =
      of_first == testkit::Structure::symmetric || of_first == testkit::Structure::hermitian;
  return !(form.summed && (!routine.takes.summed || form.gathered)) &&
         !(mixed && (form.summed || form.gathered)) &&
         !(form.ragged && (!mixed || routine.family != testkit::Family::level3)) &&
         !(form.right && !routine.takes.side) && !(form.transposed && mirrored) &&
         !(form.upper && !routine.takes.uplo);
}

}  // namespace shoal::measure
