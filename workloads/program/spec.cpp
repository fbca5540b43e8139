#include "workloads/command/command_spec.hpp"
#include "workloads/command/declarations.hpp"

namespace cotenant::workloads::program {

namespace {

class program_spec final : public command::command_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "program"; }
  [[nodiscard]] std::string_view summary() const override {
    return "a command that loops over cotenant.queries(), and the default with a command";
  }

  [[nodiscard]] workload_traits traits(const tenant_settings& settings) const override {
    workload_traits own = command_spec::traits(settings);
    own.unmodified = false;
    // Frameworks tune and compile during their first queries, however long each takes.
    own.warm_up_queries = 20;
    return own;
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return concatenated({command::launch_settings(), {command::reuse_setting()}});
  }

  [[nodiscard]] bool is_implied(const tenant_settings& settings) const override {
    return !settings.own<command::program_settings>().command.empty();
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<program_spec>(); }

}  // namespace cotenant::workloads::program
