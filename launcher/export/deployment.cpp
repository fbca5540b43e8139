#include "launcher/export/deployment.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "ipc/observer_messages.hpp"
#include "ipc/system/affinity.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"
#include "workloads/command/launch.hpp"

namespace cotenant::launcher {
namespace {

/// Each GPU has ports of its own, so that a change on one leaves the others' as they are.
constexpr int ports_of_a_gpu = 50;

/// The workers of a point that are on one device.
struct chosen_gpu {
  int number = 1;
  std::size_t point = 0;  ///< The measured one, if it has one.
  const analysis::point_summary* summary = nullptr;
  device_info card;
  std::optional<double> cpus;
};

std::vector<chosen_gpu> placed_gpus(const analysis::report& report,
                                    const analysis::placement_outcome& outcome) {
  require(outcome.holds != false, "export: this placement does not meet its targets. " +
                                      printable(analysis::conclusions_of(report).front()));
  return analysis::mapped(outcome.gpus, [&](const analysis::gpu_outcome& gpu) {
    const analysis::point_summary& summary = report.points[gpu.point];
    const device_info* const card = summary.machine->device_of(summary.settings());
    const auto kind = std::ranges::find(outcome.decided->kinds, gpu.kind, &gpu_kind::name);
    require(card != nullptr && kind != outcome.decided->kinds.end(),
            "export: the results lack a GPU's card");
    return chosen_gpu{gpu.number, gpu.shown_point, &summary, *card, kind->cpus};
  });
}

std::vector<chosen_gpu> tuned_gpus(const analysis::report& report) {
  require(report.tunings.size() == 1 && report.source->runs.size() == 1,
          "export: these results hold no decision; give those of one finished `launcher place` or "
          "`launcher tune`");
  const analysis::point_summary& summary = report.points[report.tunings.front().recommended];
  require(analysis::meets_needs(summary) != false,
          "export: this search found no way to meet the rates and targets, so there is nothing to "
          "deploy");
  std::vector<chosen_gpu> gpus;
  for (const device_info& card : summary.machine->devices) {
    if (std::ranges::count(summary.workers, card.label(), [](const analysis::worker_summary& each) {
          return each.sample->device;
        }) > 0) {
      gpus.push_back(
          {static_cast<int>(gpus.size()) + 1, report.tunings.front().recommended, &summary, card});
    }
  }
  return gpus;
}

void check_deployable(const std::string& name, const model::settings& settings) {
  const auto refuse_if = [&](bool is_wrong, std::string_view cause) {
    require(!is_wrong, fmt::format("export: the tenant {} {}", in_quotes(name), cause));
  };
  const workloads::workload_traits traits = workloads::traits_of(settings);
  refuse_if(!traits.takes_command,
            "runs a built-in workload, which is no program that could be deployed");
  refuse_if(traits.is_external,
            "is a server that cotenant did not start, so its command is not known");
  refuse_if(settings.sharing == sharing_mode::mps_existing,
            "ran under the site's MPS daemon, and the files start their own; search again with "
            "sharing mps");
  refuse_if(settings.start == start_order::in_turn,
            "has to start in turn, and the files start all replicas at once");
}

std::string unique_id(const deployed_gpu& gpu, const std::string& tenant) {
  constexpr std::size_t longest = 30;
  static const RE2 unsafe{"[^a-z0-9]+", RE2::Latin1};
  std::string stem = gpu.id() + '-' + canonical_name(tenant).substr(0, longest);
  RE2::GlobalReplace(&stem, unsafe, "-");
  stem.erase(stem.find_last_not_of('-') + 1);
  std::string id = stem;
  for (int number = 2; id == gpu.id() || id == gpu.id() + "-mps" ||
                       std::ranges::count(gpu.replicas, id, &deployed_replica::id) > 0;
       ++number) {
    id = fmt::format("{}-{}", stem, number);
  }
  return id;
}

/// Gives a replica its command, variables and URL as a trial would fill them in.
void fill_in(deployed_replica& replica, const model::settings& settings, int rank, int port) {
  namespace command = workloads::command;
  const auto others = [&](const std::string& name) -> std::optional<std::string> {
    static const RE2 unsafe{"[^A-Z0-9]+", RE2::Latin1};
    if (!name.starts_with("header:")) {
      return name == "run" ? std::optional{replica.id} : std::nullopt;
    }
    // Each tenant's header has a value of its own.
    std::string secret = boost::to_upper_copy(name + '_' + replica.tenant);
    RE2::GlobalReplace(&secret, unsafe, "_");
    return "{secret:" + secret + '}';
  };
  const auto values = command::placeholders_of(settings, rank, std::to_string(port), others);
  const auto filled = [&](const std::string& text) {
    return command::filled_in(text, [&](const std::string& name) {
      auto value = values(name);
      replica.port = name == "port" && value == std::to_string(port) ? port : replica.port;
      return value;
    });
  };
  const command::given_launch own = command::given_launch_of(settings);
  std::vector<std::string> words = analysis::mapped(own.command, filled);
  if (own.folder && words.front().find('/') != std::string::npos) {
    words.front() = std::filesystem::absolute(words.front());  // as a trial finds it
  }
  analysis::append(replica.command, words);
  for (auto& [name, value] : replica.variables) {
    value = filled(value);
  }
  replica.folder = filled(own.folder.value_or(""));
  if (const setting_spec& url = workloads::setting_named("url"); url.applies(settings)) {
    static const RE2 with_port{R"(^\w+://[^/]*:(\d{1,5})(?:/|$))"};
    replica.url = filled(url.get(settings).front());
    if (int given = 0; RE2::PartialMatch(replica.url, with_port, &given)) {
      replica.port = given;
    }
  }
}

void add_replica(deployed_gpu& gpu, const analysis::point_summary& summary, std::size_t index,
                 int rank, int port) {
  const worker_result& worker = *summary.workers[index].sample;
  const auto tenant = static_cast<std::size_t>(worker.tenant);
  const model::settings settings = summary.settings(tenant);
  const std::string& name = summary.scenario().tenants[tenant].name;
  check_deployable(name, settings);
  deployed_replica replica{.id = unique_id(gpu, name),
                           .tenant = name,
                           .worker = index,
                           .variables = variables_for(settings, gpu.card),
                           .weight = 1.0 / settings.procs,
                           .bytes = static_cast<double>(worker.device_memory_bytes.value_or(0))};
  if (const auto cpus = workloads::command::assigned_cpus(summary.scenario(), tenant, rank);
      !cpus.empty()) {
    replica.command = {"taskset", "-c", unit_set_text({cpus.begin(), cpus.end()})};
  }
  if (worker.cus.mask) {
    const auto prefixes =
        analysis::deployment_of(summary, observer_library())[tenant].unit_prefixes;
    analysis::append(replica.command, prefixes.at(static_cast<std::size_t>(rank)));
    require(gpu.card.backend != backend_kind::hip || gpu.device == std::to_string(gpu.card.index),
            "devices: on AMD a mask holds only on the device that it was measured on, with all "
            "devices visible");
    replica.needs_observer = gpu.card.backend == backend_kind::cuda;
  }
  replica.variables[ipc::process_name_variable] = replica.id;
  if (gpu.card.backend == backend_kind::cuda &&
      (replica.needs_observer || exists(observer_library()))) {
    replica.observer = observer_library();
    replica.variables.emplace(ipc::injection_variable, replica.observer);
  }
  if (!gpu.under_mps && gpu.card.is_nvidia()) {
    replica.variables[mps_pipe_variable] = no_mps_daemon;
  }
  if (!workloads::traits_of(settings).unmodified) {
    replica.variables.emplace("PYTHONPATH", library_folder() / "python");
  }
  fill_in(replica, settings, rank, port);
  gpu.replicas.push_back(std::move(replica));
}

deployed_gpu deployed(const chosen_gpu& chosen, std::string device, int first_port) {
  const analysis::point_summary& summary = *chosen.summary;
  deployed_gpu gpu{.number = chosen.number,
                   .point = chosen.point,
                   .card = chosen.card,
                   .device = std::move(device),
                   .under_mps = summary.scenario().common.under_mps()};
  gpu.card.uuid.reset();  // it is that of the card which measured
  int port = first_port + (ports_of_a_gpu * ((gpu.number - 1) % 1000));
  std::map<int, int> ranks;
  for (std::size_t index = 0; index < summary.workers.size(); ++index) {
    const worker_result& worker = *summary.workers[index].sample;
    const int rank = ranks[worker.tenant]++;
    if (worker.device == gpu.card.label()) {
      add_replica(gpu, summary, index, rank, port);
      port += gpu.replicas.back().port == port ? 1 : 0;
    }
  }
  require(port <= 65'536, "port: there are too few above it; give a lower one");
  // Twice the mean use leaves room for bursts.
  const double busy = analysis::sum_of(summary.tenants, [](const analysis::tenant_summary& each) {
    return each.cpu_cores_used.value_or(0);
  });
  const double wanted = 2 * std::max(busy, static_cast<double>(gpu.replicas.size()));
  gpu.cpus = static_cast<int>(
      std::ceil(chosen.cpus.value_or(std::min<double>(wanted, summary.machine->cpus))));
  return gpu;
}

/// `cpus` gives the numbers of this machine's CPUs, and the same ones on every GPU.
void check_cpus(const chosen_gpu& chosen, const deployment_site& site, std::size_t gpu_count) {
  const std::vector<int> allowed = ipc::allowed_cpus();
  const bool keeps_numbers =
      gpu_count == 1 && site.target <= export_target::compose &&
      chosen.summary->machine->cpu_list == unit_set_text({allowed.begin(), allowed.end()});
  for (const tenant& each : chosen.summary->scenario().tenants) {
    require(
        keeps_numbers || !workloads::command::given_launch_of(each.settings).has_cpus,
        fmt::format("export: the tenant {} has cpus, which hold only for one GPU, on the machine "
                    "that measured it, and without a scheduler",
                    in_quotes(each.name)));
  }
}

/// The device that `tune` measured on. Its index counts among those that the launcher was given.
std::string tuned_device(const chosen_gpu& chosen) {
  const std::string listed =
      visibility_of(chosen.card, chosen.summary->machine->environment).second;
  return listed == std::to_string(chosen.card.index) || !chosen.card.is_nvidia()
             ? listed
             : chosen.card.uuid.value_or(listed);
}

void add_images(deployment& gpus, const std::map<std::string, std::string>& images) {
  std::set<std::string> tenants{""};
  for (deployed_gpu& gpu : gpus) {
    for (deployed_replica& each : gpu.replicas) {
      const auto found = images.find(images.contains(each.tenant) ? each.tenant : "");
      each.image = found != images.end() ? found->second : default_image;
      tenants.insert(each.tenant);
    }
  }
  for (const auto& [tenant, image] : images) {
    require(tenants.contains(tenant), "image: these GPUs have no tenant " + in_quotes(tenant));
  }
}

}  // namespace

const char* deployed_gpu::visibility_variable() const {
  return card.is_nvidia() || card.backend == backend_kind::cuda ? cuda_visibility_variable
                                                                : hip_visibility_variable;
}

deployment deployment_in(const analysis::report& report, const deployment_site& site) {
  std::vector<chosen_gpu> chosen =
      report.placement ? placed_gpus(report, *report.placement) : tuned_gpus(report);
  if (const auto& wanted = site.gpus) {
    const unit_set all = analysis::set_of(chosen, &chosen_gpu::number);
    require(std::ranges::includes(all, *wanted),
            "gpus: the decision has only " + unit_set_text(all));
    std::erase_if(chosen, [&](const chosen_gpu& each) { return !wanted->contains(each.number); });
  }
  require(
      site.devices.empty() ||
          (site.devices.size() == chosen.size() &&
           analysis::set_of(site.devices, std::identity{}).size() == chosen.size()),
      fmt::format(
          "devices: give {}, a different one for each GPU; --gpus chooses the GPUs of one machine",
          chosen.size()));
  deployment gpus;
  for (const chosen_gpu& each : chosen) {
    const auto lacking = inexpressible_in(site.target, each.summary->scenario());
    require(
        !lacking,
        fmt::format("to: GPU {0} needs {1}, which {2} cannot express; search again with --for {2}",
                    each.number, lacking.value_or(""), name_of(site.target)));
    check_cpus(each, site, chosen.size());
    const std::string usual = report.placement ? std::to_string(gpus.size()) : tuned_device(each);
    gpus.push_back(
        deployed(each, site.devices.empty() ? usual : site.devices[gpus.size()], site.first_port));
    for (deployed_replica& replica : gpus.back().replicas) {
      replica.weight /= report.placement ? report.placement->shares.at(replica.tenant) : 1;
    }
  }
  add_images(gpus, site.images);
  return gpus;
}

}  // namespace cotenant::launcher
