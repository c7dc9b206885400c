#include "cli/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

extern char** environ;

namespace shoal::test {
namespace {

std::vector<std::string> child_environment(const Environment& added) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!variable.starts_with("SHOAL_") &&
        !added.contains(variable.substr(0, variable.find('=')))) {
      variables.push_back(variable);
    }
  }
  for (const auto& [name, value] : added) {
    variables.emplace_back(name).append("=").append(value);
  }
  return variables;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

TemporaryFile::TemporaryFile(std::string_view contents)
    : path_((std::filesystem::temp_directory_path() / "shoal-test-XXXXXX").string()) {
  const int descriptor = mkstemp(path_.data());
  if (descriptor < 0) {
    throw std::system_error(errno, std::generic_category(), path_);
  }
  close(descriptor);
  std::ofstream{path_, std::ios::binary} << contents;
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

std::string TemporaryFile::contents() const {
  std::ostringstream text;
  text << std::ifstream{path_, std::ios::binary}.rdbuf();
  return text.str();
}

Outcome run(const Launch& launch) {
  const TemporaryFile out;
  const TemporaryFile err;
  const std::string& out_path = launch.out_path.empty() ? out.path() : launch.out_path;
  const std::string& err_path = launch.err_path.empty() ? err.path() : launch.err_path;
  std::vector<std::string> command = launch.command;
  std::vector<std::string> environment = child_environment(launch.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out_path.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err_path.c_str(), O_WRONLY | O_NOCTTY,
                                   0);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, command.front().c_str(), &actions, nullptr,
                  null_terminated(command).data(), null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), command.front());
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "waitpid");
    }
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), out.contents(),
          err.contents()};
}

bool is_one_line(std::string_view text) {
  return text.size() > 1 && text.find('\n') == text.size() - 1;
}

}  // namespace shoal::test
