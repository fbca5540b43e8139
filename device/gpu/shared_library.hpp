#pragma once

#include <initializer_list>
#include <string>

#include <dlfcn.h>

namespace cotenant::device {

/// A vendor's tool library that need not be installed. Once loaded it stays, as such libraries
/// expect.
class shared_library {
 public:
  /// Takes the first of these that loads.
  shared_library(std::initializer_list<std::string> names) {
    for (const auto& name : names) {
      if (handle_ == nullptr) {
        handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
      }
    }
  }

  /// Null if the library or the function is missing.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return handle_ != nullptr ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace cotenant::device
