// Runs one of the project's programs as a user would.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::test {

/// A file in the temporary folder that is removed with this object.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view contents = "");
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string contents() const;

 private:
  std::string path_;
};

using Environment = std::map<std::string, std::string>;

struct Launch {
  std::vector<std::string> command;
  Environment environment{};  ///< Added to this process's, from which `SHOAL_*` is left out.
  std::string out_path{};     ///< Where stdout goes, if it is not to be captured.
  std::string err_path{};     ///< The same for stderr.
};

struct Outcome {
  int status = 0;  ///< The exit status, or minus the signal that killed it.
  std::string out;
  std::string err;
};

/// Runs the command, with no shell, to its end.
Outcome run(const Launch& launch);

/// Whether the text is exactly one line, with its newline.
bool is_one_line(std::string_view text);

}  // namespace shoal::test
