#include "launcher/system/ports.hpp"

#include <set>

#include <sys/socket.h>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>

#include "ipc/system/descriptor.hpp"
#include "launcher/system/files.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {

std::vector<int> free_ports(std::size_t count) {
  constexpr const char* doing = "cannot find a free port";
  std::vector<ipc::descriptor> held;  // so that none is given out twice
  std::vector<int> ports;
  while (ports.size() < count) {
    const int own =
        held.emplace_back(ipc::checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), doing))
            .get();
    sockaddr_in address{.sin_family = AF_INET};
    socklen_t size = sizeof address;
    ipc::checked(bind(own, reinterpret_cast<sockaddr*>(&address), size), doing);
    ipc::checked(getsockname(own, reinterpret_cast<sockaddr*>(&address), &size), doing);
    ports.push_back(ntohs(address.sin_port));
  }
  return ports;
}

std::optional<int> listening_port_of(const std::vector<int>& pids) {
  std::set<std::string> files;
  for (const int pid : pids) {
    for (const auto& each : entries_of(fmt::format("/proc/{}/fd", pid))) {
      std::error_code closed;
      files.insert(std::filesystem::read_symlink(each, closed));
    }
  }
  std::set<int> ports;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    for (const std::string& line : split(read_small_file(table).value_or(""), '\n')) {
      // Field 1 is ADDRESS:PORT, 3 the state, of which 0A is listening, and 9 the socket.
      std::vector<std::string> fields = split(line, ' ');
      std::erase(fields, "");
      if (fields.size() > 9 && fields[3] == "0A" && files.contains("socket:[" + fields[9] + ']')) {
        ports.insert(std::stoi(fields[1].substr(fields[1].find(':') + 1), nullptr, 16));
      }
    }
  }
  return ports.empty() ? std::nullopt : std::optional{*ports.begin()};
}

}  // namespace cotenant::launcher
