#include <cstddef>
#include <map>

#include <sys/socket.h>
#include <sys/un.h>

#include <fmt/format.h>

#include "ipc/system/affinity.hpp"
#include "launcher/cluster/cluster.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "launcher/system/messages.hpp"

namespace cotenant::launcher {
namespace {

/// Binds an abstract socket, whose name needs no file and is freed however its holder ends. Nothing
/// listens on it. Null if the name is taken.
std::optional<ipc::descriptor> try_to_claim(const std::string& resource) {
  ipc::descriptor claim{
      ipc::checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot claim a device")};
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = fmt::format("cotenant/{}/{}", getuid(), resource)
                                 .copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const int status = bind(claim.get(), reinterpret_cast<const sockaddr*>(&address),
                          static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length));
  if (status != 0 && errno == EADDRINUSE) {
    return std::nullopt;
  }
  ipc::checked(status, "cannot claim a device");
  return claim;
}

/// Maps each device's hardware id to its label. Indices will not do: each rank numbers from 0.
std::map<std::string, std::string> resources_of(const std::vector<device_info>& devices) {
  std::map<std::string, std::string> resources;
  for (const device_info& device : devices) {
    if (device.backend != backend_kind::host) {
      resources[device.id().value_or(device.label())] = device.label();
      continue;
    }
    for (const int cpu : ipc::allowed_cpus()) {
      resources[fmt::format("cpu{}", cpu)] = "these CPUs";
    }
  }
  return resources;
}

}  // namespace

std::vector<ipc::descriptor> claim_devices(worker_launcher& launcher,
                                           const std::vector<device_info>& devices) {
  // Every part claims devices in the same order, so two parts cannot deadlock.
  std::vector<ipc::descriptor> claims;
  bool told = false;
  for (const auto& [resource, label] : resources_of(devices)) {
    auto claim = try_to_claim(resource);
    for (; !claim; claim = try_to_claim(resource)) {
      if (!std::exchange(told, true)) {
        complain("another part is measuring on {}; waiting for it", label);
      }
      launcher.pause(std::chrono::milliseconds{200});
    }
    claims.push_back(std::move(*claim));
  }
  return claims;
}

}  // namespace cotenant::launcher
