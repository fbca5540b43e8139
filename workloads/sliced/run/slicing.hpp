#pragma once

#include <cstddef>
#include <vector>

namespace cotenant::workloads {

/// A run of elements within a query's vectors.
struct slice {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Cuts `elements` into `pieces` slices, none empty, each `taper_percent` of the one before as
/// nearly as alignment allows. `elements` is a multiple of `grain`, and so is every slice.
std::vector<slice> cut_into_slices(std::size_t elements, std::size_t pieces, std::size_t grain = 1,
                                   int taper_percent = 100);

}  // namespace cotenant::workloads
