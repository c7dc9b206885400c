#include "lines.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <system_error>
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

std::string without_lookalikes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto* const found = std::ranges::find_if(
        lookalikes, [&](const auto& lookalike) { return text.starts_with(lookalike.first); });
    plain += found != lookalikes.end() ? found->second : text.substr(0, 1);
    text.remove_prefix(found != lookalikes.end() ? found->first.size() : 1);
  }
  return plain;
}

}  // namespace

Lines::Lines(std::istream& input, std::string name) : input_(&input), name_(std::move(name)) {
  // None of these bytes can start a text in UTF-8, so taking them from the input loses nothing.
  if (const int first = input.peek(); first != 0xFF && first != 0xFE && first != 0x1F) {
    return;
  }
  std::string mark(2, '\0');
  input.read(mark.data(), 2);
  if (mark != "\xFF\xFE" && mark != "\xFE\xFF") {
    fail(1, mark == "\x1F\x8B" ? "this is gzip data, not text: unpack it first"
                               : "this is binary data, not text");
  }
  convert_from_utf16(std::move(mark));
}

void Lines::convert_from_utf16(std::string bytes) {
  for (std::array<char, 4096> part{}; input_->read(part.data(), part.size()).gcount() > 0;) {
    bytes.append(part.data(), input_->gcount());
  }
  if (input_->bad()) {
    fail(1, "the file cannot be read");
  }
  std::string text(bytes.size() / 2 * 3, '\0');  // two bytes become three at most
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail(1, "iconv cannot convert UTF-16: " + std::generic_category().message(errno));
  }
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  converted_.str(unread > 0 ? text + '?' : text);
  input_ = &converted_;
  if (unread > 0) {
    while (next()) {  // to the line of the "?", which stands for that character
    }
    fail("a UTF-16 character is damaged or cut short");
  }
}

bool Lines::next() {
  text_.clear();
  words_.clear();
  int code = input_->get();
  if (after_carriage_return_ && code == '\n') {
    code = input_->get();
  }
  for (; code != end_of_input && code != '\n' && code != '\r'; code = input_->get()) {
    if (code == 0) {
      fail(number_ + 1, "a NUL byte: this is an archive or other binary data, not text");
    }
    if (text_.size() >= longest_line) {
      fail(number_ + 1, fmt::format("the line is longer than {} characters", longest_line));
    }
    text_ += static_cast<char>(code);
  }
  if (input_->bad()) {
    fail(number_ + 1, "the file cannot be read");
  }
  if (code == end_of_input && text_.empty()) {
    return false;
  }
  after_carriage_return_ = code == '\r';
  ++number_;
  text_ = without_lookalikes(text_);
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
