#pragma once

#include <cstdint>

#include "device/cuda/driver/driver.hpp"

// A stream's operations on memory, which only the driver offers. Each is found once, since they
// are issued in the measured loop.
namespace cotenant::device::cuda {

inline void write_value(CUstream stream, const std::uint64_t* address, std::uint64_t value) {
  static auto* const function = COTENANT_FIND(driver_library(), cuStreamWriteValue64);
  call_driver(function, "cuStreamWriteValue64", stream, reinterpret_cast<CUdeviceptr>(address),
              value, CU_STREAM_WRITE_VALUE_DEFAULT);
}

inline void wait_for_value(CUstream stream, const std::uint64_t* address, std::uint64_t least) {
  static auto* const function = COTENANT_FIND(driver_library(), cuStreamWaitValue64);
  call_driver(function, "cuStreamWaitValue64", stream, reinterpret_cast<CUdeviceptr>(address),
              least, CU_STREAM_WAIT_VALUE_GEQ);
}

}  // namespace cotenant::device::cuda
