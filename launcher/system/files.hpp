#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ipc/system/descriptor.hpp"

namespace cotenant::launcher {

/// Throws std::system_error, which says that it could not write `what`.
void write_all(int file, std::string_view bytes, const std::string& what);

/// A nameless file in memory. Several processes can append to it, and none can block on it.
class scratch_file {
 public:
  explicit scratch_file(std::string_view contents = "");

  /// The same, but kept at the end of a named file. Reading sees only what is added.
  static scratch_file appending_to(const std::string& path);

  [[nodiscard]] int get() const { return file_.get(); }

  /// The path by which other processes of this user can open it.
  [[nodiscard]] std::string path() const;

  /// All of it, or its last `most` bytes.
  [[nodiscard]] std::string read(std::size_t most = std::string::npos) const;

  /// What has been added since the last call. The file gives up the memory that held it.
  std::string take();

 private:
  ipc::descriptor file_;
  off_t start_ = 0;
};

/// A small file from /proc or /sys, where entries vanish and may be forbidden.
std::optional<std::string> read_small_file(const std::filesystem::path& path);

/// The same, holding one whole number.
std::optional<std::int64_t> read_number_file(const std::filesystem::path& path);

/// The entries of a folder, sorted; none if it cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

}  // namespace cotenant::launcher
