#include "launcher/planning/files/profile_file.hpp"

#include <fmt/format.h>

#include "launcher/storage/results_reader.hpp"
#include "model/support/checksum.hpp"
#include "model/support/error.hpp"
#include "model/support/input_file.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

profile_file read_profile(const std::string& path) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20U;
  std::string place = printable(path) + ": ";
  try {
    static_cast<void>(open_input_file(path, most_bytes));
    place.clear();  // the reader names the file and the line
    const stored_results stored = read_results(path);
    place = printable(path) + ": ";
    require(!stored.contents.runs.empty(), "it is empty");
    require(!stored.cut_short, "its last record is cut short; copy or take it again");
    return {analysis::profile_in(stored.contents), checksum_of_file(path)};
  } catch (const input_error& cause) {
    throw input_error(fmt::format("profile: {}{}", place, cause.what()));
  }
}

model::settings profiled_settings(const analysis::profile& program) {
  model::settings settings{workloads::default_settings(), program.settings};
  settings.inputs = {};
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.is_simulated) {
      spec.set(settings, {std::string{spec.default_text}});
    }
  }
  return settings;
}

}  // namespace cotenant::launcher
