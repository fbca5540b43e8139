#include "model/support/input_file.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include <iconv.h>

#include "model/support/error.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::inline model {

std::ifstream open_input_file(const std::string& path, std::size_t most_bytes) {
  std::ifstream file{path, std::ios::binary};
  require(file.is_open(), "cannot read it: " + std::generic_category().message(errno));
  std::error_code unknown;
  require(!std::filesystem::is_directory(path, unknown), "it is a folder");
  const std::size_t bytes = std::filesystem::file_size(path, unknown);
  require_size(unknown ? 0 : bytes, most_bytes);  // a pipe has no size
  return file;
}

std::string read_input_file(const std::string& path, std::size_t most_bytes) {
  std::ifstream file = open_input_file(path, most_bytes);
  std::string bytes;
  for (std::array<char, 1 << 16> block{}; file.read(block.data(), block.size()).gcount() > 0;) {
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    require_size(bytes.size(), most_bytes);
  }
  return bytes;
}

void require_size(std::size_t bytes, std::size_t most_bytes) {
  if (bytes > most_bytes) {
    throw input_error("it is too large; allowed: up to " +
                      bytes_text(static_cast<double>(most_bytes)));
  }
}

void require_text(std::string_view text) {
  require(text.find('\0') == std::string_view::npos,
          "it is not text; if it is compressed, a workbook or Parquet, save it as CSV or JSON");
}

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string as_utf8(std::string bytes) {
  if (!is_utf16(bytes)) {
    return bytes.starts_with("\xef\xbb\xbf") ? bytes.substr(3) : std::move(bytes);
  }
  std::string text(bytes.size() * 2, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  require(unread == 0, "it is not valid UTF-16; save it as UTF-8");
  text.resize(text.size() - room);
  return text;
}

}  // namespace cotenant::inline model
