// The tests build this for the host only, so it has no GPU half.

#include "tests/workloads/toy/kernels.hpp"

#include <algorithm>

namespace cotenant::workloads::toy {
namespace {

struct fill_arguments {
  std::uint32_t* words;
  std::size_t count;
  std::uint32_t value;
};

void run_fill(const fill_arguments& call, void* /*stream*/) {
  std::fill_n(call.words, call.count, call.value);
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes through it
device::kernel_call fill_call(std::uint32_t* words, std::size_t count, std::uint32_t value) {
  return device::kernel_call::of<run_fill>(fill_arguments{words, count, value});
}

}  // namespace cotenant::workloads::toy
