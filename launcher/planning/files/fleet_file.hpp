#pragma once

#include <string>
#include <vector>

#include "launcher/planning/study.hpp"

namespace cotenant::launcher {

/// A `[[tenant]]` of a fleet file.
struct fleet_tenant {
  std::string name;
  std::vector<std::string> profiles;
  choice_list choices;  ///< Its own, and those at the top of the file that act on it.
  bool spread = false;
  bool alone = false;
  std::set<std::size_t> apart_from;
};

struct fleet_file {
  std::string title;
  std::string description;
  double headroom = 0;
  std::optional<sharing_mode> sharing;  ///< Null leaves it to the search.
  choice_list measuring;                ///< How `--verify` measures.
  std::vector<gpu_kind> kinds;          ///< If empty, they are the cards of the profiles.
  std::vector<fleet_tenant> tenants;
};

/// Throws input_error with the file, the line and the cause.
fleet_file read_fleet(const std::string& path);

}  // namespace cotenant::launcher
