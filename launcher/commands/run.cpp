#include <memory>

#include "launcher/commands/common/measuring.hpp"

namespace cotenant::launcher {

subcommand run_command() {
  const auto options = std::make_shared<measuring_options>();
  return {.name = "run",
          .help = "Measure a scenario, or a sweep. The default command.",
          .takes_program = true,
          .options = sweep_options(*options),
          .run = [options](const invocation& given) {
            options->complete(given);
            return measure_study({}, *options);
          }};
}

}  // namespace cotenant::launcher
