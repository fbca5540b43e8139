#pragma once

#include <stdexcept>

namespace cotenant::inline model {

/// The user asked for something that cannot be done. The message is one line that names the cause.
class input_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cotenant::inline model
