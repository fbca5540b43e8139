#include "model/support/checksum.hpp"

#include <boost/crc.hpp>
#include <fmt/format.h>

namespace cotenant::inline model {

std::string checksum_of(std::string_view bytes) {
  boost::crc_32_type sum;
  sum.process_bytes(bytes.data(), bytes.size());
  return fmt::format("crc32:{:08x}", sum.checksum());
}

}  // namespace cotenant::inline model
