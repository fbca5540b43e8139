#include "worker/slicing.hpp"

namespace cotenant {
namespace {

// Copies and warps are fastest from 256-byte boundaries, and vector accesses need 16-byte ones.
// Each is used where a slice is long enough to stay about even.
std::size_t alignment_for(std::size_t per_slice) {
  if (per_slice >= 2048) {
    return 64;
  }
  return per_slice >= 128 ? 4 : 1;
}

}  // namespace

std::vector<slice> cut_into_slices(std::size_t elements, std::size_t pieces, std::size_t grain) {
  const std::size_t alignment = grain > 1 ? grain : alignment_for(elements / pieces);
  const std::size_t blocks = elements / alignment;
  std::vector<slice> slices;
  std::size_t first = 0;
  for (std::size_t piece = 1; piece <= pieces; ++piece) {
    const std::size_t end = piece == pieces ? elements : blocks * piece / pieces * alignment;
    slices.push_back({.first = first, .count = end - first});
    first = end;
  }
  return slices;
}

}  // namespace cotenant
