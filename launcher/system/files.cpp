#include "launcher/system/files.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <fmt/format.h>

#include "model/support/text.hpp"

namespace cotenant::launcher {

void write_all(int file, std::string_view bytes, const std::string& what) {
  while (!bytes.empty()) {
    const auto written = TEMP_FAILURE_RETRY(write(file, bytes.data(), bytes.size()));
    bytes.remove_prefix(static_cast<std::size_t>(ipc::checked(written, "cannot write " + what)));
  }
}

scratch_file::scratch_file(std::string_view contents)
    : file_(ipc::checked(memfd_create("cotenant-scratch", MFD_CLOEXEC),
                         "cannot open a scratch file")) {
  write_all(get(), contents, "a scratch file");
  ipc::checked(lseek(get(), 0, SEEK_SET), "cannot rewind a scratch file");
  ipc::checked(fcntl(get(), F_SETFL, O_APPEND), "cannot set up a scratch file");
}

scratch_file scratch_file::appending_to(const std::string& path) {
  scratch_file named;
  named.file_ = ipc::descriptor{ipc::checked(
      open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600), "cannot write " + path)};
  named.start_ = lseek(named.get(), 0, SEEK_END);
  return named;
}

std::string scratch_file::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), get()); }

std::string scratch_file::read(std::size_t most) const {
  struct stat status{};
  ipc::checked(fstat(get(), &status), "cannot read a scratch file");
  std::string text(
      std::min(static_cast<std::size_t>(std::max<off_t>(status.st_size - start_, 0)), most), '\0');
  const auto got = ipc::checked(
      pread(get(), text.data(), text.size(), status.st_size - static_cast<off_t>(text.size())),
      "cannot read a scratch file");
  text.resize(static_cast<std::size_t>(got));
  return text;
}

std::optional<std::string> read_small_file(const std::filesystem::path& path) {
  const ipc::descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  std::string text;
  std::array<char, 4096> piece{};
  ssize_t got = 0;
  while ((got = ::read(file.get(), piece.data(), piece.size())) > 0) {
    text.append(piece.data(), static_cast<std::size_t>(got));
  }
  return got == 0 ? std::optional{std::move(text)} : std::nullopt;
}

std::optional<std::int64_t> read_number_file(const std::filesystem::path& path) {
  const std::string text{trimmed(read_small_file(path).value_or(""))};
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{number}
                                                                  : std::nullopt;
}

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{folder, error}; !error && entry != end(entry);
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::string scratch_file::take() {
  std::string bytes = read();
  start_ += static_cast<off_t>(bytes.size());
  if (!bytes.empty()) {
    fallocate(get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start_);
  }
  return bytes;
}

}  // namespace cotenant::launcher
