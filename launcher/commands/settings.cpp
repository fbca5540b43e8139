#include <memory>
#include <string>

#include "launcher/commands/common/option_groups.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

namespace {

class settings_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "settings", .help = "List the settings, with their defaults and limits."};
  }

  [[nodiscard]] option_list options() override { return listing_options(output_, false); }

  int run(const launcher::invocation& /*invocation*/) override {
    check_output(output_);
    analysis::table grid{
        .columns = {
            {"Setting", false}, {"Default", false}, {"Allowed", false}, {"Meaning", false}}};
    analysis::fact_list facts;
    json listed = json::array();
    for (const setting_spec& spec : workloads::setting_table()) {
      const std::string name = std::string{spec.name} + (spec.is_list() ? " †" : "");
      const std::string help =
          std::string{spec.help} +
          (spec.needs.empty() ? "" : " Needs " + std::string{spec.needs} + '.');
      grid.rows.push_back({name, std::string{spec.default_text}, spec.allowed, help});
      facts.items.emplace_back(name, help + " Default: " + std::string{spec.default_text} +
                                         ". Allowed: " + spec.allowed + '.');
      listed.push_back({{"name", spec.name},
                        {"default", spec.default_text},
                        {"allowed", spec.allowed},
                        {"list", spec.is_list()},
                        {"help", help}});
    }
    // The table is too wide for a terminal.
    const analysis::paragraph legend{"† A list: for these a comma list is one value, not an axis."};
    const analysis::document as_text{.blocks = {facts, legend}};
    print_document({.blocks = {grid, legend}}, {{"settings", listed}}, output_, &as_text);
    return exit_done;
  }

 private:
  output_options output_;
};

}  // namespace

std::unique_ptr<subcommand> make_settings_command() { return std::make_unique<settings_command>(); }

}  // namespace cotenant::launcher
