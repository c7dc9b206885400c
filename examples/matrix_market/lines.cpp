#include "lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "matrix_market.hpp"

namespace matrix_market {
namespace {

constexpr int end_of_input = std::istream::traits_type::eof();

/// The format allows 1024 characters. This only stops a file with no lines from filling memory.
constexpr std::size_t longest_line = std::size_t{1} << 20U;

/// What editors and web pages put in place of plain text, as UTF-8, and what it stands for.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> lookalikes{{
    {"\xEF\xBB\xBF", ""},   // byte-order mark
    {"\xC2\xA0", " "},      // no-break space
    {"\xE2\x88\x92", "-"},  // minus sign
    {"\x1A", ""},           // the end-of-file mark of DOS
}};

void replace_lookalikes(std::string& text) {
  for (const auto& [lookalike, plain] : lookalikes) {
    for (auto at = text.find(lookalike); at != std::string::npos; at = text.find(lookalike, at)) {
      text.replace(at, lookalike.size(), plain);
    }
  }
}

/// Surrogates come out as if they were characters, which is harmless: only ASCII has a meaning.
void append_utf8(std::string& text, int code) {
  if (code >= 0x800) {
    text += static_cast<char>(0xE0 | code >> 12);
    text += static_cast<char>(0x80 | (code >> 6 & 0x3F));
  } else {
    text += static_cast<char>(0xC0 | code >> 6);
  }
  text += static_cast<char>(0x80 | (code & 0x3F));
}

}  // namespace

Lines::Lines(std::istream& input, std::string name) : input_(&input), name_(std::move(name)) {
  detect_encoding();
}

void Lines::detect_encoding() {
  // None of these bytes can start a text in UTF-8, so taking them from the input loses nothing.
  const int first = input_->peek();
  if (first != 0xFF && first != 0xFE && first != 0x1F) {
    return;
  }
  const int second = input_->ignore().get();
  if (first == 0xFF && second == 0xFE) {
    encoding_ = Encoding::utf16_little;
  } else if (first == 0xFE && second == 0xFF) {
    encoding_ = Encoding::utf16_big;
  } else if (first == 0x1F && second == 0x8B) {
    fail(1, "this is gzip data, not text: unpack it first");
  } else {
    fail(1, "this is binary data, not text");
  }
}

int Lines::next_character() {
  const int first = input_->get();
  if (encoding_ == Encoding::bytes || first == end_of_input) {
    return first;
  }
  const int second = input_->get();
  if (second == end_of_input) {
    fail(number_ + 1, "the file ends in the middle of a UTF-16 character");
  }
  return encoding_ == Encoding::utf16_little ? second << 8 | first : first << 8 | second;
}

bool Lines::next() {
  text_.clear();
  words_.clear();
  int code = next_character();
  if (after_carriage_return_ && code == '\n') {
    code = next_character();
  }
  for (; code != end_of_input && code != '\n' && code != '\r'; code = next_character()) {
    if (code == 0) {
      fail(number_ + 1, "a NUL byte: this is an archive or other binary data, not text");
    }
    if (text_.size() >= longest_line) {
      fail(number_ + 1, fmt::format("the line is longer than {} characters", longest_line));
    }
    if (code < 0x80 || encoding_ == Encoding::bytes) {
      text_ += static_cast<char>(code);
    } else {
      append_utf8(text_, code);
    }
  }
  if (input_->bad()) {
    fail(number_ + 1, "the file cannot be read");
  }
  if (code == end_of_input && text_.empty()) {
    return false;
  }
  after_carriage_return_ = code == '\r';
  ++number_;
  replace_lookalikes(text_);
  words_ = split(std::string_view{text_}.substr(0, text_.find_first_of("%#")));
  return true;
}

bool Lines::next_with_words() {
  while (next()) {
    if (!words_.empty()) {
      return true;
    }
  }
  return false;
}

void Lines::fail(std::int64_t line, std::string_view cause) const {
  throw ReadError(fmt::format("{}: line {}: {}", name_, std::max<std::int64_t>(line, 1), cause));
}

std::vector<std::string_view> split(std::string_view text) {
  constexpr std::string_view blanks = " \t\f\v";
  std::vector<std::string_view> words;
  for (auto start = text.find_first_not_of(blanks); start != std::string_view::npos;) {
    const auto stop = text.find_first_of(blanks, start);
    words.push_back(text.substr(start, stop - start));
    start = text.find_first_not_of(blanks, stop);
  }
  return words;
}

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown;
  for (const char letter : word.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(letter);
    shown += code >= ' ' && code <= '~' ? std::string{letter} : fmt::format("\\x{:02x}", code);
  }
  return fmt::format("\"{}{}\"", shown, word.size() > longest ? "..." : "");
}

}  // namespace matrix_market
