#pragma once

namespace cotenant::inline model {

/// The base of objects that own runtime handles or threads, and so stay where they were made.
class immovable {
 public:
  immovable() = default;
  immovable(const immovable&) = delete;
  immovable& operator=(const immovable&) = delete;
  virtual ~immovable() = default;
};

}  // namespace cotenant::inline model
