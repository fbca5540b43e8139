#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "model/settings/declare.hpp"
#include "workloads/command/launch.hpp"

namespace cotenant::workloads::program {
namespace {

struct argument {
  static std::string parse(std::string_view text) {
    require(text.find('\0') == std::string_view::npos, "holds a null character");
    return std::string{text};
  }
  static std::string text(const std::string& value) { return value; }
  static std::string allowed() { return "a program and its arguments"; }
};

class program_spec final : public workload_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "program"; }
  [[nodiscard]] std::string_view summary() const override {
    return "a program of your own that loops over cotenant.queries()";
  }

  [[nodiscard]] workload_traits traits() const override {
    // Frameworks tune and compile during their first queries, however long each takes.
    return {.verified = false,
            .reports_device_use = false,
            .slow_to_load = true,
            .warmup = std::chrono::seconds{2},
            .duration = std::chrono::seconds{10},
            .warm_up_queries = 20};
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return {
        declare_repeated(&program_settings::command, argument{},
                         {.name = "command",
                          .default_text = "none",
                          .help = "Your own program as the worker; on the command line, put it "
                                  "last, after --. It never passes through a shell.",
                          .column = 14,
                          .shape = setting_shape::words,
                          .effect = work_effect::changes,
                          .chooses_workload = true,
                          .decides_what_runs = true}),
        declare_repeated(
            &program_settings::params, codec::variable{},
            {.name = "param",
             .default_text = "none",
             .help =
                 "Fills {NAME} in the command. Repeatable; here a comma list of values is an axis.",
             .column = 15,
             .shape = setting_shape::keyed,
             .needs = "a command",
             .effect = work_effect::changes,
             .decides_what_runs = true}),
        declare(
            &program_settings::reuse, codec::choice<reuse_mode>{},
            {.name = "reuse",
             .default_text = "windows",
             .help = "windows: one start of the program serves every window of a repeat that needs "
                     "the same processes. workers: also those with fewer procs, and the runs "
                     "alone, while the other workers wait. none: each window starts it afresh.",
             .scope = setting_scope::method,
             .needs = "a command",
             .earlier_value = "none"})};
  }

  [[nodiscard]] bool is_implied(const tenant_settings& settings) const override {
    return !settings.own<program_settings>().command.empty();
  }

  void check(const model::scenario& scenario, std::size_t tenant) const override {
    require(scenario.common.sharing != sharing_mode::threads,
            "sharing: a program of your own cannot be made a thread; allowed: processes, mps, "
            "mps-existing");
    const auto& own = scenario.tenants[tenant].settings.own<program_settings>();
    for (const auto& param : variables_of(own.params)) {
      const std::string placeholder = '{' + param.first + '}';
      const auto has_it = [&](const std::string& word) {
        return word.find(placeholder) != std::string::npos;
      };
      require(std::ranges::any_of(own.command, has_it),
              fmt::format("param: the command has no {} to fill", placeholder));
    }
  }

  [[nodiscard]] std::optional<std::string> obstacle_to_tracing(
      const model::settings& /*settings*/) const override {
    return "only the observer sees inside a program of your own";
  }

  [[nodiscard]] relief relieve(bottleneck limit,
                               const model::settings& /*settings*/) const override {
    switch (limit) {
      case bottleneck::link:
        return {.advice =
                    "Move fewer bytes: keep data on the device, or send it in a narrower type."};
      case bottleneck::pageable_copies:
        return {.advice = "Copy from pinned host memory, as PyTorch's pin_memory() gives."};
      case bottleneck::serial_stages:
        return {.advice =
                    "Make the copies on a second stream, so that they overlap another query's "
                    "kernels."};
      case bottleneck::dependency_chain:
        return {
            .advice =
                "The device has room: use larger batches, or more replicas with --sharing mps."};
      case bottleneck::blocked_copies:
        return {.advice =
                    "A copy cannot overtake one that has begun: have the other tenant copy in "
                    "shorter pieces."};
      case bottleneck::unknown:
        return {.advice = "Compare --procs and --sharing."};
      default:
        return {};
    }
  }

  [[nodiscard]] std::vector<std::string> command_line(
      const model::settings& settings) const override {
    return filled_command(settings.own<program_settings>());
  }

  [[nodiscard]] std::optional<reuse_mode> reuse(const tenant_settings& settings) const override {
    return settings.own<program_settings>().reuse;
  }

  void adjust_environment(environment& variables, const model::settings& settings,
                          const launch_site& site) const override {
    // A daemon that happens to run would take the program in, unseen; this leads CUDA to none.
    if (!settings.under_mps()) {
      variables[mps_pipe_variable] = "/nonexistent";
    }
    place_program(variables, site);
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<program_spec>(); }

}  // namespace cotenant::workloads::program
