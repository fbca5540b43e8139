#pragma once

#include <stdexcept>
#include <string>

// Each back end's build puts its own folder, with its vendor.hpp, on the include path.
#include "vendor.hpp"

namespace cotenant::device {

[[noreturn]] inline void throw_failed_call(vendor::status code, const std::string& call) {
  static_cast<void>(vendor::take_last_error());  // or the next launch would be blamed for it
  throw std::runtime_error(vendor::explain(code) + " (in " + call + ")");
}

inline void check(vendor::status code, const char* call) {
  if (code != vendor::success) [[unlikely]] {
    throw_failed_call(code, call);
  }
}

}  // namespace cotenant::device
