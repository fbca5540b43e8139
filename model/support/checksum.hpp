#pragma once

#include <string>
#include <string_view>

namespace cotenant::inline model {

/// "crc32:0a1b2c3d", the CRC-32 that zlib and gzip compute.
std::string checksum_of(std::string_view bytes);

}  // namespace cotenant::inline model
