#pragma once

#include <initializer_list>
#include <string>

#include <dlfcn.h>

namespace cotenant::ipc {

/// A vendor's library that need not be installed. Once loaded it stays, as such libraries expect.
class shared_library {
 public:
  /// Takes the first of these that the process has loaded already, or else the first that loads.
  shared_library(std::initializer_list<std::string> names) {
    for (const int if_loaded : {RTLD_NOLOAD, 0}) {
      for (const auto& name : names) {
        if (handle_ == nullptr) {
          handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | if_loaded);
        }
      }
    }
  }

  [[nodiscard]] bool loaded() const { return handle_ != nullptr; }

  /// Null if the library or the function is missing.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return loaded() ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }

 private:
  void* handle_ = nullptr;
};

#define COTENANT_SYMBOL_NAME(function) #function

/// A function that a vendor's header declares. The header may rename it to its latest version.
#define COTENANT_FIND(library, function) \
  (library).find<decltype(function)>(COTENANT_SYMBOL_NAME(function))

}  // namespace cotenant::ipc
