#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>

#include <unistd.h>

#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "analysis/report/watching/watching.hpp"
#include "analysis/watching/history.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/host_machine.hpp"
#include "launcher/system/messages.hpp"
#include "launcher/watch/expectations.hpp"
#include "launcher/watch/metrics.hpp"
#include "launcher/watch/watcher.hpp"
#include "model/settings/codecs.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {
namespace {

using namespace std::chrono_literals;

constexpr nanoseconds usual_sampling = 10s;

struct watch_options : measuring_options {
  backend_kind backend = backend_kind::automatic;
  bool once = false;
  std::optional<nanoseconds> sampling;
  std::vector<std::string> expected;
  std::optional<unit_set> gpus;
  std::optional<listening_address> address;

  [[nodiscard]] bool prints_json() const { return output.format == output_format::json; }
};

void check_watching(const watch_options& options) {
  require(!options.gpus || !options.expected.empty(),
          "gpus: it chooses among the GPUs of --expect, which is not given");
  require(!options.once || !options.address, "listen: --once would end it before the first scrape");
  require(options.once || options.output.destinations == std::vector<destination>(1),
          "out: it needs --once; --results stores all that is seen");
  require(
      options.once || options.prints_json() || options.output.format_of({}) == output_format::table,
      "format: without --once, allowed: table, json");
  check_files_differ(options.expected, options.output, {{"results", options.saving.path}});
  check_output(options.output);
}

/// They are numbered as `nvidia-smi` and the exported files number them, and no MPS daemon is
/// asked.
std::vector<device_info> devices_to_watch(backend_kind backend, const ipc::signal_inbox& signals) {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet
  setenv(mps_pipe_variable, std::string{no_mps_daemon}.c_str(), 1);
  if (secure_getenv(cuda_visibility_variable) == nullptr) {
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
  }
  // NOLINTEND(concurrency-mt-unsafe)
  inventory devices{signals};
  return devices.status_of(devices.device(devices.resolve(backend), 0).backend).devices;
}

/// Where each snapshot goes.
class watch_outputs {
 public:
  watch_outputs(const watch_options& options, const std::vector<device_info>& devices)
      : options_(&options) {
    if (const auto& address = options.address) {
      server_ = serve_metrics(*address);
      print_message(fmt::format("Serving http://{}:{}/metrics", address->host, server_->port()));
    }
    if (options.saving.path) {
      results planned{.runs = {{.machine = describe_host()}}};
      planned.runs.front().machine.devices = devices;
      stamp_header(planned.runs.front(), options, {});
      journal_.emplace(planned, options.saving);
    }
  }

  void add(const snapshot& now) {
    if (server_) {
      server_->publish(gauges_of(now));
    }
    const bool is_kept =
        options_->once || now.time_s - kept_.time_s >= to_seconds(usual_sampling) - 1 ||
        now.sampled_s != kept_.sampled_s || !analysis::changes_between(kept_, now).empty();
    if (is_kept) {
      kept_ = now;
      if (journal_) {
        journal_->store(snapshot_record(now));
      }
    }
    if (!options_->once && !options_->quiet && (is_kept || is_live_)) {
      print_next(now);
    }
  }

  void print_once(const snapshot& now) const {
    print_document(document_of(now), now, options_->output);
  }

 private:
  [[nodiscard]] analysis::document document_of(const snapshot& now) const {
    return analysis::snapshot_document(now, {.samples = options_->sampling.has_value(),
                                             .has_plan = !options_->expected.empty(),
                                             .observer = observer_library()});
  }

  void print_next(const snapshot& now) const {
    constexpr const char* clear_screen = "\033[H\033[J";
    write_output(std::nullopt, [&](std::ostream& out) {
      out << (is_live_ ? clear_screen : "")
          << (options_->prints_json() ? dump_json(now) : analysis::to_text(document_of(now)))
          << '\n';
    });
  }

  const watch_options* options_;
  const bool is_live_ = isatty(STDOUT_FILENO) != 0 && !options_->prints_json() &&
                        inherited_environment()["TERM"] != "dumb";
  std::unique_ptr<metrics_server> server_;
  std::optional<journal> journal_;
  snapshot
      kept_;  ///< Files and pipes get a snapshot when something has changed, or 10 s have passed.
};

int run_watch(watch_options& options, const invocation& given) {
  options.words = given.words;
  check_watching(options);
  std::optional<analysis::drift_finder> plan;
  if (!options.expected.empty()) {
    plan.emplace(expectations_in(options.expected, options.gpus));
  }
  const ipc::signal_inbox signals{SIGINT, SIGTERM, SIGHUP, SIGCHLD};
  const std::vector<device_info> devices = devices_to_watch(options.backend, signals);
  watch_outputs outputs{options, devices};
  watcher machine{devices, [&](nanoseconds time) { throw_for(signals.take(time)); }};
  const auto look = [&](nanoseconds length, bool samples) {
    snapshot now = machine.look(length, samples);
    if (plan) {
      plan->judge(now);
    }
    outputs.add(now);
    return now;
  };

  if (options.once) {
    // Load and waiting cannot be judged from one look.
    constexpr int looks_for_a_plan = 5;
    snapshot now;
    for (int count = plan ? looks_for_a_plan : 1; count > 0; --count) {
      now = look(1s, options.sampling.has_value());
    }
    outputs.print_once(now);
    return plan ? status_for(now.drift ? std::optional{now.drift->empty()} : std::nullopt)
                : exit_done;
  }
  try {
    ipc::instant next_sample = ipc::now();
    for (nanoseconds length = 1s;;
         length = std::min<nanoseconds>(2s, options.sampling.value_or(2s))) {
      const bool samples = options.sampling && ipc::now() + (length * 3 / 2) >= next_sample;
      next_sample = samples ? ipc::now() + length + options.sampling.value_or(0s) : next_sample;
      look(length, samples);
    }
  } catch (const interrupted&) {
    return exit_done;  // that is its only way to end
  }
}

/// An option whose value may be left out.
template <class Target, class Parse>
option_spec option_with_default(const std::string& name, const std::string& value,
                                const std::string& help, Target& target, Parse parse) {
  return {.name = name,
          .value = value,
          .help = help,
          .arity = option_arity::optional,
          .store = [&target, parse](const std::vector<std::string>& texts) {
            target = parse(texts.back());
          }};
}

}  // namespace

subcommand watch_command() {
  const auto options = std::make_shared<watch_options>();
  options->saving.can_resume = false;
  const option_list own{
      option_with_default("sample", "[TIME]",
                          "See who waits for whom, by a short recording every 10s, or as often as "
                          "given. It slows programs, and CUDA graphs stay slower until a restart.",
                          options->sampling,
                          [](const std::string& text) {
                            return text.empty()
                                       ? usual_sampling
                                       : codec::parse_as("sample", codec::time_span{1s, 24h}, text);
                          }),
      {.name = "expect",
       .value = "RESULTS",
       .help = "Say how the machine differs from these results of place or tune.",
       .arity = option_arity::several,
       .store = [options](const std::vector<std::string>& files) { options->expected = files; }},
      value_option("gpus", "LIST", "The GPUs of that placement which this machine has.",
                   options->gpus,
                   [](const std::string& text) {
                     return codec::parse_as("gpus", codec::unit_mask{}, text);
                   }),
      option_with_default(
          "listen", "[PORT]",
          "Serve metrics for Prometheus on 127.0.0.1:9410, or on the [ADDRESS:]PORT given.",
          options->address, parse_listening_address),
      value_option("results", "FILE", "Store what is seen, for `launcher report`.",
                   options->saving.path),
      flag_option("once", "Print one snapshot, and end.", options->once),
      flag_option("quiet", "Print no tables while it runs.", options->quiet),
      value_option("backend", "NAME", codec::choice<backend_kind>::allowed() + '.',
                   options->backend,
                   [](const std::string& text) {
                     return codec::parse_as("backend", codec::choice<backend_kind>{}, text);
                   }),
      needless_option("no-save")};
  return {.name = "watch",
          .help = "Show what runs on this machine's GPUs, and who slows whom.",
          .options = concatenated({own, printing_options(options->output, false)}),
          .run = [options](const invocation& given) { return run_watch(*options, given); }};
}

}  // namespace cotenant::launcher
