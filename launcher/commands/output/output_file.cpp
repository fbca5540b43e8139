#include <filesystem>
#include <fstream>
#include <iostream>

#include <fmt/format.h>

#include "ipc/system/descriptor.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/storage/paths.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

namespace fs = std::filesystem;

void write_to(std::ostream& out, const std::string& name,
              const std::function<void(std::ostream&)>& write) {
  if (out) {
    write(out);
  }
  ipc::checked(out.flush() ? 0 : -1, "cannot write " + name);
}

}  // namespace

void check_writable(std::string_view flag, const std::string& path, bool overwrite) {
  const auto refuse = [&](const std::string& cause) {
    throw input_error(fmt::format("{}: cannot write {}: {}", flag, in_quotes(path), cause));
  };
  std::error_code ignored;
  const auto status = fs::status(path, ignored);
  if (path.empty() || fs::is_directory(status)) {
    refuse("it is not the name of a file");
  }
  if (fs::is_regular_file(status) && !overwrite) {
    refuse(is_own_file(path) ? "it exists; add --overwrite to replace it"
                             : fmt::format("it exists, and may not be cotenant's; --{} names "
                                           "something to be written, so give it a new name",
                                           flag));
  }
  const bool is_device = fs::exists(status) && !fs::is_regular_file(status);
  if (access((is_device ? fs::path{path} : fs::absolute(path).parent_path() / ".").c_str(), W_OK) !=
      0) {
    refuse(std::generic_category().message(errno));
  }
}

void write_output(const std::optional<std::string>& path,
                  const std::function<void(std::ostream&)>& write) {
  if (!path) {
    write_to(std::cout, "the output", write);
    return;
  }
  // Links, pipes and devices such as /dev/stdout are written through, never replaced.
  const auto status = fs::symlink_status(*path);
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  const std::string draft = in_place ? *path : fmt::format("{}.{}.part", *path, getpid());
  try {
    std::ofstream file{draft, std::ios::binary};
    write_to(file, *path, write);
    if (!in_place) {
      fs::rename(draft, *path);
    }
  } catch (...) {
    if (!in_place) {
      unlink(draft.c_str());
    }
    throw;
  }
}

}  // namespace cotenant::launcher
