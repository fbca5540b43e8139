#pragma once

#include <cstddef>
#include <cstdint>

#include "device/kernel_call.hpp"

namespace cotenant::workloads::toy {

/// Writes `value` into `count` words.
device::kernel_call fill_call(std::uint32_t* words, std::size_t count, std::uint32_t value);

}  // namespace cotenant::workloads::toy
