#include "launcher/watch/metrics.hpp"

#include <array>
#include <optional>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "analysis/lists.hpp"
#include "ipc/system/shared_library.hpp"
#include "launcher/system/environment.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

using label_set = std::map<std::string, std::string>;

class gauge_list {
 public:
  void add(const std::string& name, const char* help, const label_set& labels,
           std::optional<double> value) {
    if (value) {
      gauge& own = gauges_[name];
      own.name = "cotenant_" + name;
      own.help = help;
      own.samples.push_back({labels, *value});
    }
  }
  [[nodiscard]] std::vector<gauge> all() const { return gauges_.values(); }

 private:
  analysis::first_seen_map<std::string, gauge> gauges_;
};

void add_process_gauges(gauge_list& to, label_set labels, const watched_process& process) {
  labels["process"] = process.name;
  to.add("process_memory_bytes", "The device memory of a process.", labels, process.memory_bytes);
  to.add("process_mps_client", "1 if a process is an MPS client.", labels, process.mps_client);
  to.add("process_compute_units", "The SMs, CUs or CPUs that a process may use.", labels,
         process.units);
  to.add("process_observed", "1 if a process has an observer that answers.", labels,
         process.has_observer);
  to.add("process_gpu_ratio", "The share of the last sample in which a process's kernels ran.",
         labels, process.gpu_share);
  to.add("process_launches_per_second",
         "A process's launches of kernels and graphs in the last sample.", labels,
         process.launches_per_s);
  to.add("process_waiting_ratio",
         "The share of the last sample that a process would have saved alone on its device.",
         labels, process.waiting_share);
  for (const waiting_cause& each : process.blame) {
    labels["neighbour"] = each.neighbour;
    labels["through"] = name_of(each.through);
    to.add("process_blame_ratio",
           "The share of the last sample that a process lost to one neighbour in one way.", labels,
           each.share * process.waiting_share.value_or(0));
  }
}

void add_device_gauges(gauge_list& to, const watched_device& device) {
  const label_set labels{{"device", device.device}};
  to.add("device_info", "A device's name and UUID.",
         {{"device", device.device},
          {"name", printable(device.name)},
          {"uuid", device.uuid.value_or("")}},
         1);
  to.add("device_busy_ratio", "The share of the time in which a device ran anything.", labels,
         device.busy);
  to.add("device_sm_active_ratio", "The share of the time in which an average SM was active.",
         labels, device.sm_active);
  to.add("device_memory_active_ratio",
         "The share of the time in which a device's memory was active.", labels,
         device.dram_active);
  to.add("device_memory_used_bytes", "The memory in use on a device.", labels,
         device.used_memory_bytes);
  to.add("device_memory_capacity_bytes", "The memory that a device has.", labels,
         static_cast<double>(device.memory_bytes));
  to.add("device_power_watts", "The power that a device draws.", labels, device.watts);
  if (device.throttle_reasons) {
    to.add("device_throttled", "1 if power or heat lowers a device's clocks.", labels,
           !device.throttle_reasons->empty());
  }
  for (const watched_process& each : device.known_processes()) {
    add_process_gauges(to, labels, each);
  }
}

}  // namespace

std::vector<gauge> gauges_of(const snapshot& now) {
  gauge_list list;
  list.add("snapshot_timestamp_seconds", "When the machine was last looked at.", {}, now.time_s);
  list.add("sample_timestamp_seconds", "When its processes were last sampled.", {}, now.sampled_s);
  for (const watched_device& each : now.devices) {
    add_device_gauges(list, each);
  }
  if (now.drift) {
    list.add("drifts", "The number of ways in which the machine differs from its plan.", {},
             static_cast<double>(now.drift->size()));
    for (const drift& each : *now.drift) {
      list.add("drift", "1 for each way in which the machine differs from its plan.",
               {{"kind", std::string{name_of(each.kind)}},
                {"device", each.device},
                {"process", each.process}},
               1);
    }
  }
  return list.all();
}

listening_address parse_listening_address(const std::string& text) {
  listening_address address;
  if (text.empty()) {
    return address;
  }
  static const RE2 form{R"((?:([\d.]*|localhost|\[([\da-fA-F:.]+)\]):)?(\d{1,5}))"};
  std::string host;
  std::string in_brackets;
  bool is_valid = RE2::FullMatch(text, form, &host, &in_brackets, &address.port);
  address.host = host.empty() || host == "localhost" ? address.host : host;
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  is_valid = is_valid && address.port <= 65'535 &&
             (in_brackets.empty() ? inet_pton(AF_INET, address.host.c_str(), bytes.data())
                                  : inet_pton(AF_INET6, in_brackets.c_str(), bytes.data())) == 1;
  require(is_valid,
          fmt::format("listen: {} is no address; allowed: a port, which only this machine "
                      "can reach, or an IP address and a port, such as 0.0.0.0:9410",
                      in_quotes(text)));
  return address;
}

std::unique_ptr<metrics_server> serve_metrics(const listening_address& address) {
  const std::filesystem::path path = library_folder() / "libcotenant-metrics.so";
  require(exists(path),
          "listen: cotenant was built without prometheus-cpp; install it "
          "(prometheus-cpp-dev on Debian and Ubuntu) and build again");
  auto* const serve = COTENANT_FIND(ipc::shared_library{path}, cotenant_serve_metrics);
  require(serve != nullptr,
          "listen: prometheus-cpp's libraries cannot be loaded; install them "
          "(libprometheus-cpp-pull1.0 on Debian and Ubuntu)");
  const std::string text = fmt::format("{}:{}", address.host, address.port);
  std::unique_ptr<metrics_server> server{serve(text.c_str())};
  require(server != nullptr,
          fmt::format("listen: cannot listen on {}; the port may be in use or privileged, or the "
                      "address not this machine's",
                      text));
  return server;
}

}  // namespace cotenant::launcher
