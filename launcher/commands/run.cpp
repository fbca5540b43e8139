#include <memory>

#include "launcher/commands/common/measuring.hpp"

namespace cotenant::launcher {

namespace {

class run_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "run",
            .help = "Measure a scenario, or a sweep. The default command.",
            .takes_program = true};
  }

  [[nodiscard]] option_list options() override { return sweep_options(options_); }

  int run(const launcher::invocation& invocation) override {
    options_.complete(invocation);
    return measure_study({}, options_);
  }

 private:
  measuring_options options_;
};

}  // namespace

std::unique_ptr<subcommand> make_run_command() { return std::make_unique<run_command>(); }

}  // namespace cotenant::launcher
