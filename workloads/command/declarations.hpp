#pragma once

#include "model/settings/codecs.hpp"
#include "model/settings/setting_spec.hpp"

namespace cotenant::workloads::command {

/// `command`, `param`, `folder` and `cpus`, which every workload with a command has.
std::vector<setting_spec> launch_settings();

setting_spec reuse_setting();
setting_spec ready_setting();

/// `score` and `score-better`.
std::vector<setting_spec> score_settings();

/// The number of groups that a regular expression captures. It is counted without RE2, because
/// workers do not link that, and stored results may hold an expression that it refuses.
std::size_t groups_in(std::string_view expression);

bool is_url(std::string_view text);

/// The codec of an HTTP address. It refuses one that holds a password.
struct http_url : codec::free_text {
  static std::string parse(std::string_view text);
  static std::string shown(std::string_view text);
};

}  // namespace cotenant::workloads::command
