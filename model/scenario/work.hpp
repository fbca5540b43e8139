#pragma once

#include "model/settings/settings.hpp"

namespace cotenant::inline model {

/// What one query asks of each resource, by arithmetic on its settings. Nothing is known of
/// a user's own program.
struct query_work {
  double upload_bytes = 0;
  double download_bytes = 0;
  double kernel_bytes = 0;  ///< Read plus written by its kernels.
  double operations = 0;    ///< Adds and multiply-adds, one each.

  [[nodiscard]] double link_bytes() const { return upload_bytes + download_bytes; }

  /// What a GB/s figure counts: the bytes over the link or, where none cross it, in device memory.
  [[nodiscard]] double reported_bytes() const {
    return link_bytes() > 0 ? link_bytes() : kernel_bytes;
  }
};

query_work work_of(const model::settings& settings);

/// What one worker allocates for its vectors.
struct footprint {
  double host_bytes = 0;
  double device_bytes = 0;
};

footprint footprint_of(const model::settings& settings);

}  // namespace cotenant::inline model
