#pragma once

#include <string>
#include <string_view>

#include <boost/crc.hpp>

namespace cotenant::inline model {

/// The CRC-32 that zlib and gzip compute.
class running_checksum {
 public:
  void add(std::string_view bytes);
  /// "crc32:0a1b2c3d".
  [[nodiscard]] std::string text() const;

 private:
  boost::crc_32_type sum_;
};

std::string checksum_of(std::string_view bytes);

/// Throws input_error with the cause alone.
std::string checksum_of_file(const std::string& path);

}  // namespace cotenant::inline model
