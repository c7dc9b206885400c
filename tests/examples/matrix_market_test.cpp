#include "matrix_market.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <ostream>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace matrix_market {

void PrintTo(const Entry& entry, std::ostream* out) {
  *out << '(' << entry.row << ", " << entry.col << ") = " << entry.value;
}

namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

const std::string general = "%%MatrixMarket matrix coordinate real general\n";
const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";

/// [[4, -1.5], [-1.5, 250]], as most of these tests spell it in one way or another.
const std::string sample = symmetric + "2 2 3\n1 1 4\n2 1 -1.5\n2 2 250\n";

SparseMatrix parse(const std::string& text) {
  std::istringstream input{text};
  return read(input, "m.mtx");
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    const auto low = static_cast<char>(unit & 0xFFU);
    const auto high = static_cast<char>(unit >> 8U);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

void expect_sample(const std::string& text) {
  SCOPED_TRACE(text);
  const SparseMatrix matrix = parse(text);
  EXPECT_EQ(matrix.rows, 2);
  EXPECT_EQ(matrix.cols, 2);
  EXPECT_THAT(matrix.entries,
              ElementsAre(Entry{0, 0, 4}, Entry{0, 1, -1.5}, Entry{1, 0, -1.5}, Entry{1, 1, 250}));
}

void expect_fault(const std::string& text, int line, const char* cause) {
  EXPECT_THAT([&] { parse(text); },
              ThrowsMessage<ReadError>(AllOf(
                  StartsWith("m.mtx: line " + std::to_string(line) + ": "), HasSubstr(cause))))
      << text.substr(0, 200);
}

TEST(Reader, TakesEveryLineEnding) {
  expect_sample(sample);
  expect_sample(replaced(sample, "\n", "\r\n"));
  expect_sample(replaced(sample, "\n", "\r"));
  expect_sample(replaced(sample, "\n", "\r\r\n"));
  expect_sample(sample.substr(0, sample.size() - 1));
  expect_sample(sample + "\x1A");
}

TEST(Reader, TakesByteOrderMarksAndUtf16) {
  expect_sample("\xEF\xBB\xBF" + sample);
  // The bytes of U+010A and U+0D15 include those of LF and CR.
  const std::u16string text =
      u"\uFEFF% \u010A \u0D15 x\r\n" + std::u16string{sample.begin(), sample.end()} + u"\u00A0\n";
  expect_sample(as_utf16(text, false));
  expect_sample(as_utf16(text, true));
}

TEST(Reader, TakesUtf16OfAnyLengthAndFromAnyPlane) {
  const std::u16string text = u"\uFEFF% \U0001F41F" + std::u16string(10'000, u'\u884C') + u"\n" +
                              std::u16string{symmetric.begin(), symmetric.end()} +
                              u"2 2 3\n1 1 4\n2 1 \u22121.5\n2 2 250";
  expect_sample(as_utf16(text, false));
  expect_sample(as_utf16(text, true));
}

// Removing the marks one at a time would move half a terabyte for this line.
TEST(Reader, TakesALongLineOfEndOfFileMarks) {
  expect_sample(sample + std::string(1'000'000, '\x1A'));
}

TEST(Reader, SkipsBlankLinesAndCommentsAnywhere) {
  expect_sample("\n% exported\n" + replaced(sample, "\n", "\n\n \t\n  % 9 9 9\n"));
  expect_sample(replaced(sample, "\n", " % 7\n# Latin-1: \xE9\n"));
}

TEST(Reader, TakesAnySpacingAndLetterCase) {
  expect_sample(replaced(replaced(sample, " ", " \t "), "\n", "  \n\t"));
  expect_sample(replaced(sample, " ", "\xC2\xA0"));
  expect_sample(replaced(sample, symmetric, "%%MATRIXMARKET MATRIX Coordinate DOUBLE Symmetric\n"));
  expect_sample(replaced(sample, symmetric, "%matrixmarket matrix coordinate real hermitian\n"));
}

TEST(Reader, TakesNumbersAsCFortranAndMatlabWriteThem) {
  for (const char* spelling : {"250.", "+250", "2.5e2", "2.5E+02", "0.25D+03", ".25d3", "2.5Q2",
                               "2500.0-001", "0.25+003", "0250"}) {
    expect_sample(replaced(sample, "250", spelling));
  }
  expect_sample(replaced(sample, "-", "\xE2\x88\x92"));
  expect_sample(replaced(sample, "2 1 ", "2.0000000e+00 +1. "));
  EXPECT_EQ(parse(general + "1 1 1\n1 1 5e-324").entries.at(0).value, 5e-324);
}

TEST(Reader, GivesTheSameMatrixHoweverItIsStored) {
  expect_sample(general + "2 2 4\n2 2 250\n1 2 -1.5\n2 1 -1.5\n1 1 4\n");
  expect_sample(symmetric + "2 2 3\n1 1 4\n1 2 -1.5\n2 2 250\n");
  expect_sample("%%MatrixMarket matrix array real general\n2 2\n4\n-1.5\n-1.5\n250\n");
  expect_sample("%%MatrixMarket matrix array real symmetric\n2 2\n4\n-1.5\n250\n");
}

TEST(Reader, AddsUpEntriesAtOnePosition) {
  expect_sample(symmetric + "2 2 5\n2 1 -1\n1 1 3\n2 2 250\n2 1 -0.5\n1 1 1\n");
}

TEST(Reader, AnArrayRunsDownItsColumnsAndKeepsNoZeros) {
  const SparseMatrix matrix =
      parse("%%MatrixMarket matrix array integer general\n2 3\n1\n2\n0\n4\n5\n0\n");
  EXPECT_EQ(matrix.cols, 3);
  EXPECT_THAT(matrix.entries,
              ElementsAre(Entry{0, 0, 1}, Entry{0, 2, 5}, Entry{1, 0, 2}, Entry{1, 1, 4}));
}

TEST(Reader, NegatesTheMirrorImageOfASkewSymmetricEntry) {
  EXPECT_THAT(parse("%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 3").entries,
              ElementsAre(Entry{0, 1, -3}, Entry{1, 0, 3}));
  EXPECT_THAT(parse("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n0\n3").entries,
              ElementsAre(Entry{0, 1, -1}, Entry{1, 0, 1}, Entry{1, 2, -3}, Entry{2, 1, 3}));
}

TEST(Reader, APatternIsOnesEvenWhereItRepeatsItself) {
  EXPECT_THAT(
      parse("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 3\n2 1\n1 2\n2 1\n").entries,
      ElementsAre(Entry{0, 1, 1}, Entry{1, 0, 1}));
}

TEST(Faults, InTheBannerAreNamed) {
  expect_fault("", 1, "empty");
  expect_fault("% only\n% comments\n", 2, "no banner");
  expect_fault("\n2 2 1\n1 1 1\n", 2, "expected a banner");
  expect_fault("%%MatrixMarket matrix coordinate real\n", 1, "has 4 words");
  expect_fault(replaced(sample, " matrix", " vector"), 1, "object \"vector\"");
  expect_fault(replaced(sample, "coordinate", "sparse"), 1, "format \"sparse\"");
  expect_fault(replaced(sample, "real", "complex"), 1, "field \"complex\"");
  expect_fault(replaced(sample, "symmetric", "lower"), 1, "general, symmetric");
  expect_fault("%%MatrixMarket matrix array pattern general\n", 1, "pattern has no values");
}

TEST(Faults, InTheSizeLineAreNamed) {
  expect_fault(general + "% nothing more\n", 2, "ends before its size line");
  expect_fault(general + "2 2\n", 2, "rows columns entries");
  expect_fault(general + "2 -2 1\n", 2, "number of columns is negative");
  expect_fault(general + "two 2 1\n", 2, "number of rows \"two\"");
  expect_fault(general + "2 2 99999999999999999999\n", 2, "too large");
  expect_fault(symmetric + "2 3 0\n", 2, "2 x 3 is not square");
}

TEST(Faults, InAnEntryAreNamed) {
  const std::string head = general + "3 2 1\n";
  expect_fault(head + "1 1\n", 3, "expected \"row column value\"");
  expect_fault(head + "1 1 2 0\n", 3, "found \"1 1 2 0\"");
  expect_fault(head + "0 1 2\n", 3, "row index 0 is outside 1 to 3");
  expect_fault(head + "3 3 2\n", 3, "column index 3 is outside 1 to 2");
  expect_fault(head + "1.5 1 2\n", 3, "\"1.5\" is not a whole number");
  expect_fault(head + "1 1 2,5\n", 3, "use a point for decimals");
  expect_fault(head + "1 1 1e999\n", 3, "outside the range");
  for (const char* value : {"nan", "-inf", "Infinity"}) {
    expect_fault(head + "1 1 " + value, 3, "not finite");
  }
  for (const char* value : {"x", "1.2.3", "1e", "0x10", "+-1", "-", "1-2", "1.5-2", "2024-001"}) {
    expect_fault(head + "1 1 " + value, 3, "not a number");
  }
  expect_fault(replaced(sample, "real", "integer"), 4, "banner says integer");
  expect_fault(replaced(sample, "symmetric", "skew-symmetric"), 3, "diagonal");
}

TEST(Faults, CountBlankAndCommentLinesUnderEveryLineEnding) {
  for (const char* ending : {"\n", "\r\n", "\r"}) {
    expect_fault(replaced(general + "%\n\n1 1 1\n\n1 1 x\n", "\n", ending), 6, "not a number");
  }
}

TEST(Faults, TooFewOrTooManyEntriesPointToTheSizeLine) {
  expect_fault(replaced(sample, "2 2 3", "2 2 4"), 5, "after 3 of the 4 entries that line 2");
  expect_fault(replaced(sample, "2 2 3", "2 2 2"), 5, "more than the 2 entries that line 2");
}

TEST(Faults, ASymmetricFileWithBothTrianglesIsNotDoubled) {
  expect_fault(symmetric + "2 2 3\n2 1 5\n1 1 1\n1 2 5\n", 5, "mirror image of the one on line 3");
}

TEST(Faults, ASumThatOverflowsIsNamed) {
  expect_fault(general + "1 1 2\n1 1 1e308\n1 1 1e308\n", 4, "add up to more");
}

TEST(Faults, DeclaredSizesAllocateNothing) {
  expect_fault(general + "9 9 9000000000000000000\n1 1 1\n", 3, "after 1 of");
  expect_fault("%%MatrixMarket matrix array real general\n2000000000 2000000000\n1\n", 3,
               "after 1 of");
  expect_fault("%%MatrixMarket matrix array real general\n9000000000 9000000000\n", 2, "too large");
  EXPECT_EQ(parse(general + "9000000000000000000 1 1\n1 1 1\n").entries.size(), 1);
}

TEST(Faults, WhatIsNotTextIsNamedAndNeverEchoedRaw) {
  expect_fault("\x1F\x8B\x08", 1, "gzip");
  expect_fault(general + "1 1\0 1\n"s, 2, "binary");
  expect_fault("\xFF\xFE%", 1, "UTF-16");
  expect_fault(general + std::string(2'000'000, '1'), 2, "longer than");
  expect_fault(general + "1 1 1\n1 1 \x1b[2J\n", 3, "\"\\x1b[2J\"");
}

TEST(Faults, DamagedUtf16IsNamedWithItsLine) {
  const std::u16string start = u"\uFEFF%\r\n%\r";
  expect_fault(as_utf16(start + char16_t{0xD83D} + u"\n%\n", false), 3, "UTF-16");
  expect_fault(as_utf16(start + u"1", true) + '\0', 3, "UTF-16");
  expect_fault(as_utf16(u"\uFEFF\U0001F41F", true), 1, R"("\xf0\x9f\x90\x9f")");
}

TEST(Faults, AMissingFileOrAFolderIsNamed) {
  EXPECT_THAT([] { read("/no/such.mtx"); },
              ThrowsMessage<ReadError>(StartsWith("/no/such.mtx: cannot open it: No such file")));
  EXPECT_THAT([] { read(std::filesystem::temp_directory_path()); },
              ThrowsMessage<ReadError>(HasSubstr("folder")));
}

TEST(Faults, ADamagedFileGivesAValidMatrixOrALineNumber) {
  const std::string alphabet = "0123456789 \n\r%+-.eD\xFF\0"s;
  std::mt19937 random{1};
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = sample;
    for (int edit = 0; edit < 2; ++edit) {
      const std::size_t at = text.size() - 1 - random() % 30;
      const std::size_t removed = random() % 2;
      text.replace(at, removed, 1, alphabet[random() % alphabet.size()]);
    }
    try {
      const SparseMatrix matrix = parse(text);
      for (const auto& [row, col, value] : matrix.entries) {
        ASSERT_TRUE(row >= 0 && row < matrix.rows && col >= 0 && col < matrix.cols) << text;
      }
    } catch (const ReadError& error) {
      ASSERT_THAT(error.what(), StartsWith("m.mtx: line ")) << text;
    }
  }
}

}  // namespace
}  // namespace matrix_market
