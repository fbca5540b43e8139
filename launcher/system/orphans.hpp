#pragma once

#include <vector>

namespace cotenant::launcher {

/// While it lives, this process inherits whatever its descendants leave behind, whatever their
/// session. Destroying it kills those.
class orphan_reaper {
 public:
  orphan_reaper();
  orphan_reaper(const orphan_reaper&) = delete;
  orphan_reaper& operator=(const orphan_reaper&) = delete;
  ~orphan_reaper();

  /// The children that this process did not have when the reaper was made.
  [[nodiscard]] std::vector<int> new_children() const;

 private:
  std::vector<int> earlier_children_;
  int was_reaper_ = 0;
};

}  // namespace cotenant::launcher
