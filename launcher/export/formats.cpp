#include "launcher/export/formats.hpp"

#include <fmt/format.h>

#include "model/support/error.hpp"

namespace cotenant::launcher {

std::string client_ending_line(std::string_view test) {
  return fmt::format(
      "mps() {{ echo \"$*\" | nvidia-cuda-mps-control; }}; for server in $(mps get_server_list); "
      "do "
      "for client in $(mps get_client_list $server); do if {}; then mps terminate_client $server "
      "$client; fi; done; done",
      test);
}

std::string rendered(const std::string& text,
                     const std::function<std::string(const std::string&)>& literal,
                     const std::function<std::string(const std::string&)>& secret) {
  std::string written;
  for (const text_piece& each : pieces_of(text)) {
    written += each.is_secret ? secret(each.text) : literal(each.text);
  }
  return written;
}

void check_ports(const deployment& gpus) {
  std::set<std::string> taken;
  for (const deployed_gpu& gpu : gpus) {
    for (const deployed_replica& each : gpu.replicas) {
      const auto parts = split(each.url, '/');
      require(parts.size() < 3 || taken.insert(parts[2]).second,
              fmt::format("export: {} would listen at the same address as another replica; profile "
                          "it with {{port}} in its command and its url",
                          in_quotes(each.tenant)));
    }
  }
}

void check_containers(const deployment& gpus) {
  for (const deployed_gpu& gpu : gpus) {
    require(!gpu.is_real() || gpu.card.backend == backend_kind::cuda,
            "to: containers are written for CUDA only; allowed: shell, systemd, slurm");
    for (const deployed_replica& each : gpu.replicas) {
      require(each.folder.empty() || each.folder.starts_with('/'),
              fmt::format("export: a container cannot have the relative folder of {}; profile it "
                          "with the whole path",
                          in_quotes(each.tenant)));
    }
  }
}

}  // namespace cotenant::launcher
