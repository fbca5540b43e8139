#include <memory>
#include <vector>

#include "analysis/report/sections/sections.hpp"
#include "launcher/commands/common/shared_options.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

namespace {

class devices_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "devices", .help = "List the devices, and why a back end has none."};
  }

  [[nodiscard]] option_list options() override { return listing_options(output_, false); }

  int run(const launcher::invocation& /*invocation*/) override {
    check_output(output_);
    worker_launcher launcher;
    std::vector<backend_status> backends;
    backends.reserve(gpu_backends.size() + 1);
    for (const backend_kind gpu : gpu_backends) {
      backends.push_back(launcher.devices().status_of(gpu));
    }
    backends.push_back(launcher.devices().status_of(backend_kind::host));
    print_document(analysis::devices_document(backends), {{"backends", backends}}, output_);
    return exit_done;
  }

 private:
  output_options output_;
};

}  // namespace

std::unique_ptr<subcommand> make_devices_command() { return std::make_unique<devices_command>(); }

}  // namespace cotenant::launcher
