#include "workloads/sliced/run/schedule.hpp"

#include <algorithm>

namespace cotenant::workloads {
namespace {

void add_slice(std::vector<step>& steps, const pipeline_settings& settings, int slice) {
  const bool copies = settings.makes_copies();
  const bool by_engine = settings.order == issue_order::by_engine && settings.creates_streams();
  int stream = by_engine ? 0 : slice % settings.streams_in_use();
  const auto next_engine = [&] {
    if (by_engine) {
      steps.push_back({.what = stage::hand_over, .slice = slice, .stream = stream++});
    }
  };
  if (copies) {
    steps.push_back({.what = stage::upload, .slice = slice, .stream = stream});
  }
  next_engine();
  for (int pass = 0; pass < settings.kernels; ++pass) {
    steps.push_back({.what = stage::kernel, .slice = slice, .stream = stream, .pass = pass});
  }
  next_engine();
  if (copies) {
    steps.push_back({.what = stage::download, .slice = slice, .stream = stream});
  }
  if (settings.null_op != null_stream_op::none && slice + 1 < settings.slice_count()) {
    steps.push_back({.what = stage::null_op, .slice = slice});
  }
}

}  // namespace

std::vector<step> schedule_of(const pipeline_settings& settings) {
  std::vector<step> steps;
  for (int slice = 0; slice < settings.slice_count(); ++slice) {
    add_slice(steps, settings, slice);
  }
  if (settings.order == issue_order::breadth_first) {
    // Null-stream operations end up between the slices' first kernels.
    std::ranges::stable_sort(steps, {}, [](const step& each) {
      return std::pair{each.what == stage::null_op ? stage::kernel : each.what, each.pass};
    });
  }
  return steps;
}

}  // namespace cotenant::workloads
