#include <memory>
#include <vector>

#include "analysis/lists.hpp"
#include "analysis/report/sections/sections.hpp"
#include "launcher/commands/common/shared_options.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

subcommand devices_command() {
  const auto output = std::make_shared<output_options>();
  const auto run = [output](const invocation&) {
    check_output(*output);
    worker_launcher launcher;
    const auto status_of = std::bind_front(&inventory::status_of, &launcher.devices());
    std::vector<backend_status> backends = analysis::mapped(gpu_backends, status_of);
    backends.push_back(status_of(backend_kind::host));
    print_document(analysis::devices_document(backends), {{"backends", backends}}, *output);
    return exit_done;
  };
  return {.name = "devices",
          .help = "List the devices, and why a back end has none.",
          .options = listing_options(*output, false),
          .run = run};
}

}  // namespace cotenant::launcher
