#pragma once

#include <stdexcept>
#include <string>

// Each back end's build puts its own folder, with its vendor.hpp, on the include path.
#include "vendor.hpp"

namespace cotenant::device {

/// A failed call of the GPU runtime.
class gpu_error : public std::runtime_error {
 public:
  gpu_error(vendor::status code, const std::string& call)
      : std::runtime_error(vendor::explain(code) + " (in " + call + ")") {}
};

inline void check(vendor::status code, const char* call) {
  if (code != vendor::success) [[unlikely]] {
    static_cast<void>(vendor::take_last_error());  // or the next launch would be blamed for it
    throw gpu_error(code, call);
  }
}

}  // namespace cotenant::device
