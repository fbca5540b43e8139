#pragma once

#include "launcher/storage/journal.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// What every procedure works with: the machine that runs trials, and the journal that keeps them.
struct run_context {
  worker_launcher& launcher;
  launcher::journal& journal;
  bool quiet = false;            ///< Show no progress.
  bool keeps_timelines = false;  ///< Observed windows also record a timeline.

  [[nodiscard]] const model::results& results() const { return journal.contents(); }
};

}  // namespace cotenant::launcher
