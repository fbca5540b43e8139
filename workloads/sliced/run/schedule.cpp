#include "workloads/sliced/run/schedule.hpp"

#include <algorithm>

namespace cotenant {
namespace {

void add_slice(std::vector<step>& steps, const settings& values, int slice) {
  const bool copies = values.makes_copies();
  const bool by_engine = values.order == issue_order::by_engine && values.creates_streams();
  int stream = by_engine ? 0 : slice % values.streams_in_use();
  const auto next_engine = [&] {
    if (by_engine) {
      steps.push_back({.what = stage::hand_over, .slice = slice, .stream = stream++});
    }
  };
  if (copies) {
    steps.push_back({.what = stage::upload, .slice = slice, .stream = stream});
  }
  next_engine();
  for (int pass = 0; pass < values.kernels; ++pass) {
    steps.push_back({.what = stage::kernel, .slice = slice, .stream = stream, .pass = pass});
  }
  next_engine();
  if (copies) {
    steps.push_back({.what = stage::download, .slice = slice, .stream = stream});
  }
  if (values.null_op != null_stream_op::none && slice + 1 < values.slice_count()) {
    steps.push_back({.what = stage::null_op, .slice = slice});
  }
}

}  // namespace

std::vector<step> schedule_of(const settings& values) {
  std::vector<step> steps;
  for (int slice = 0; slice < values.slice_count(); ++slice) {
    add_slice(steps, values, slice);
  }
  if (values.order == issue_order::breadth_first) {
    // Null-stream operations end up between the slices' first kernels.
    std::ranges::stable_sort(steps, {}, [](const step& each) {
      return std::pair{each.what == stage::null_op ? stage::kernel : each.what, each.pass};
    });
  }
  return steps;
}

}  // namespace cotenant
