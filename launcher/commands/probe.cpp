#include <fmt/format.h>

#include "analysis/report/sections/sections.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

namespace {

class probe_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "probe", .help = "Measure what the device can do."};
  }

  [[nodiscard]] option_list options() override {
    return concatenated({setting_options(options_.choices, &setting_spec::sets_up_probes),
                         printing_options(options_.output, false),
                         results_options(options_.saving),
                         {needless_option("quiet")}});
  }

  int run(const launcher::invocation& invocation) override {
    options_.complete(invocation);
    check_output(options_.output);
    worker_launcher launcher;
    results planned = plan_command(launcher, {}, options_);
    const model::settings settings = planned.points.front().scenario.settings_of(0);
    require(planned.points.size() == 1 && settings.devices.size() <= 1,
            "probe: it measures one device in one way; give each setting one value");
    planned.points.clear();

    launcher::journal journal{planned, options_.saving};
    if (!journal.path().empty()) {
      print_message(fmt::format("Saving results to {}", journal.path()));
    }
    const device_probe found = probe_device(launcher, settings, probe_depth::everything, true);
    journal.add(probe_record(found));

    json printed = {{"schema", results_schema}, {"machine", planned.runs.front().machine}};
    printed.update(found);
    const analysis::report report = analysis::analyse(journal.contents());
    print_document(analysis::compose({&report, 1}), printed, options_.output);
    return exit_done;
  }

 private:
  measuring_options options_{.saving = {.can_resume = false}};
};

}  // namespace

std::unique_ptr<subcommand> make_probe_command() { return std::make_unique<probe_command>(); }

}  // namespace cotenant::launcher
