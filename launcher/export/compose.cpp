#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "launcher/export/formats.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {
namespace {

constexpr const char* pipe_folder = "/run/mps";

std::string compose_text(const std::string& text) {
  return rendered(
      text, [](const std::string& each) { return boost::replace_all_copy(each, "$", "$$"); },
      [](const std::string& name) {
        return "${" + name + ":?set this secret in the environment}";
      });
}

/// The network is the host's, so that a server listens where its command says.
json container_on(const deployed_gpu& gpu, const std::string& image) {
  json service = {{"image", compose_text(image)},
                  {"user", fmt::format("{}:{}", getuid(), getgid())},
                  {"network_mode", "host"},
                  {"stop_grace_period", "30s"},
                  {"environment", json::object()}};
  if (gpu.is_real()) {
    service["deploy"]["resources"]["reservations"]["devices"].push_back(
        {{"driver", "nvidia"},
         {"device_ids", json::array({gpu.device})},
         {"capabilities", json::array({"gpu"})}});
  }
  if (gpu.under_mps) {
    service["environment"] = {{mps_pipe_variable, pipe_folder}, {mps_protocol_variable, "2"}};
    service["volumes"].push_back(
        {{"type", "volume"}, {"source", gpu.id()}, {"target", pipe_folder}});
  }
  return service;
}

json daemon_service(const deployed_gpu& gpu) {
  json service = container_on(gpu, gpu.replicas.front().image);
  service["environment"][mps_log_variable] = pipe_folder;
  service.update(
      {{"entrypoint", json::array({"nvidia-cuda-mps-control", "-f"})},
       {"init", true},
       {"ipc", "shareable"},
       {"shm_size", "1gb"},
       {"restart", "unless-stopped"},
       {"healthcheck",
        {{"test", json::array({"CMD-SHELL", mps_answering_line})}, {"interval", "5s"}}}});
  return service;
}

json replica_service(const deployed_gpu& gpu, const deployed_replica& replica) {
  json service = container_on(gpu, replica.image);
  service["entrypoint"] = analysis::mapped(replica.command, compose_text);
  service["restart"] = replica.is_server() ? "unless-stopped" : "on-failure";
  for (const auto& [name, value] : replica.variables) {
    service["environment"][name] = compose_text(value);
  }
  if (!replica.folder.empty()) {
    service["working_dir"] = compose_text(replica.folder);
  }
  if (!replica.observer.empty()) {
    // Its folder may be one that the image needs, such as /usr/lib.
    const std::string file = compose_text(replica.observer);
    service["volumes"].push_back(
        {{"type", "bind"}, {"source", file}, {"target", file}, {"read_only", true}});
  }
  if (gpu.under_mps) {
    // The daemon knows its clients by their process ids, and shares memory with them.
    const std::string daemon = gpu.id() + "-mps";
    const std::string ending = client_ending_line("[ /proc/$client/ns/mnt -ef /proc/self/ns/mnt ]");
    // After a reboot Docker starts containers in any order, and CUDA would do without the daemon.
    const std::string waiting =
        fmt::format(R"(until {}; do sleep 1; done; exec "$@")", mps_answering_line);
    service["command"] = analysis::mapped(replica.command, compose_text);
    service["entrypoint"] = json::array({"sh", "-c", compose_text(waiting), "sh"});
    service["ipc"] = service["pid"] = "service:" + daemon;
    service["depends_on"][daemon] = {{"condition", "service_healthy"}, {"restart", true}};
    service["pre_stop"].push_back({{"command", json::array({"sh", "-c", compose_text(ending)})}});
  } else {
    service["init"] = true;
  }
  return service;
}

}  // namespace

exported_files compose_files(const deployment& gpus) {
  check_containers(gpus);
  check_ports(gpus);
  json file = {{"name", "cotenant"}, {"services", json::object()}};
  for (const deployed_gpu& gpu : gpus) {
    if (gpu.under_mps) {
      file["services"][gpu.id() + "-mps"] = daemon_service(gpu);
      file["volumes"][gpu.id()]["driver_opts"] = {
          {"type", "tmpfs"}, {"device", "tmpfs"}, {"o", fmt::format("uid={},mode=0700", getuid())}};
    }
    for (const deployed_replica& each : gpu.replicas) {
      file["services"][each.id] = replica_service(gpu, each);
    }
  }
  return {{{"compose.yaml", std::string{export_mark} + to_yaml(file)}},
          {{"Start", "docker compose up -d"}, {"Stop", "docker compose down"}}};
}

}  // namespace cotenant::launcher
