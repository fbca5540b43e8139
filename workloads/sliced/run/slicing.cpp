#include "workloads/sliced/run/slicing.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::workloads {
namespace {

// Copies and warps are fastest from 256-byte boundaries, and vector accesses need 16-byte ones.
// Each is used where a slice is long enough to stay about even.
std::size_t alignment_for(std::size_t per_slice) {
  if (per_slice >= 2048) {
    return 64;
  }
  return per_slice >= 128 ? 4 : 1;
}

/// How many of `blocks` the first `taken` of `pieces` slices should hold.
std::size_t blocks_in_first(std::size_t taken, std::size_t pieces, std::size_t blocks,
                            int taper_percent) {
  if (taper_percent == 100) {
    return blocks * taken / pieces;
  }
  const auto sum_of = [&](std::size_t terms) {
    return 1 - std::pow(taper_percent / 100.0, static_cast<double>(terms));
  };
  return static_cast<std::size_t>(static_cast<double>(blocks) * sum_of(taken) / sum_of(pieces));
}

}  // namespace

std::vector<slice> cut_into_slices(std::size_t elements, std::size_t pieces, std::size_t grain,
                                   int taper_percent) {
  const std::size_t alignment = grain > 1 ? grain : alignment_for(elements / pieces);
  const std::size_t blocks = elements / alignment;
  std::vector<slice> slices;
  std::size_t first = 0;
  for (std::size_t piece = 1; piece < pieces; ++piece) {
    const std::size_t end =
        alignment * std::clamp(blocks_in_first(piece, pieces, blocks, taper_percent),
                               (first / alignment) + 1, blocks - (pieces - piece));
    slices.push_back({.first = first, .count = end - first});
    first = end;
  }
  slices.push_back({.first = first, .count = elements - first});
  return slices;
}

}  // namespace cotenant::workloads
