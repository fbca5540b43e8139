#include "model/support/checksum.hpp"

#include <array>

#include <fmt/format.h>

#include "model/support/input_file.hpp"

namespace cotenant::inline model {

void running_checksum::add(std::string_view bytes) {
  sum_.process_bytes(bytes.data(), bytes.size());
}

std::string running_checksum::text() const { return fmt::format("crc32:{:08x}", sum_.checksum()); }

std::string checksum_of(std::string_view bytes) {
  running_checksum sum;
  sum.add(bytes);
  return sum.text();
}

std::string checksum_of_file(const std::string& path) {
  std::ifstream file = open_input_file(path, SIZE_MAX);
  running_checksum sum;
  for (std::array<char, 1 << 16> block{}; file.read(block.data(), block.size()).gcount() > 0;) {
    sum.add({block.data(), static_cast<std::size_t>(file.gcount())});
  }
  return sum.text();
}

}  // namespace cotenant::inline model
