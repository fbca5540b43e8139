#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace cotenant::inline model {

/// The user asked for something that cannot be done. The message is one line that names the cause.
class input_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Stored results name a kind of thing that this version does not have.
class unknown_name : public input_error {
 public:
  using input_error::input_error;
};

/// Throws input_error unless the condition holds.
inline void require(bool holds, std::string_view otherwise) {
  if (!holds) {
    throw input_error(std::string{otherwise});
  }
}

}  // namespace cotenant::inline model
