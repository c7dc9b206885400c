// Cuts a text into lines and words, however it was saved.
#pragma once

#include <cstdint>
#include <istream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace matrix_market {

/// Takes UTF-8 and UTF-16, with LF, CRLF or CR at the ends of lines.
class Lines {
 public:
  Lines(std::istream& input, std::string name);
  Lines(const Lines&) = delete;
  Lines& operator=(const Lines&) = delete;

  /// Moves to the next line. False at the end of the input.
  bool next();
  /// Moves to the next line that has a word. False at the end of the input.
  bool next_with_words();

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The words before any comment. They are valid until the next move.
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  [[nodiscard]] std::int64_t number() const { return number_; }

  /// Throws `ReadError` for the current line.
  [[noreturn]] void fail(std::string_view cause) const { fail(number_, cause); }
  [[noreturn]] void fail(std::int64_t line, std::string_view cause) const;

 private:
  /// Reads the rest of the input, and goes on with its text in UTF-8.
  void convert_from_utf16(std::string bytes);

  std::istream* input_;
  std::string name_;
  std::istringstream converted_;
  bool after_carriage_return_ = false;
  std::int64_t number_ = 0;
  std::string text_;
  std::vector<std::string_view> words_;
};

/// The words of `text`, between spaces and tabs.
std::vector<std::string_view> split(std::string_view text);

/// A word of the input, fit for a message: in quotes, short and printable.
std::string quote(std::string_view word);

}  // namespace matrix_market
