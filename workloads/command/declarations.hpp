#pragma once

#include "model/settings/setting_spec.hpp"

namespace cotenant::workloads::command {

/// `command`, `param`, `folder` and `cpus`, which every workload with a command has.
std::vector<setting_spec> launch_settings();

setting_spec reuse_setting();
setting_spec ready_setting();

/// `score` and `score-better`.
std::vector<setting_spec> score_settings();

bool is_url(std::string_view text);

}  // namespace cotenant::workloads::command
