#include "ipc/system/local_socket.hpp"

#include <cstddef>
#include <fstream>
#include <set>
#include <span>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "ipc/system/descriptor.hpp"

namespace cotenant::ipc {
namespace {

/// Calls `bind` or `connect` with an abstract name.
int at_address(int (*call)(int, const sockaddr*, socklen_t), int socket, const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto room = std::span{address.sun_path}.subspan(1);
  const std::size_t length = 1 + name.copy(room.data(), room.size());
  return call(socket, reinterpret_cast<const sockaddr*>(&address),
              static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length));
}

/// After a call that failed: waits until it is worth another try. False if it never will be.
bool await_retry(int socket, short event, instant deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - now()).count();
  if ((errno != EAGAIN && errno != EINTR) || left <= 0) {
    return false;
  }
  pollfd wanted{.fd = socket, .events = event};
  poll(&wanted, 1, static_cast<int>(left));
  return true;
}

ino_t inode_of(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

guarded_socket::guarded_socket(int number) : number_(number), inode_(inode_of(number)) {
  // Programs get the lowest numbers first.
  constexpr int seldom_used = 512;
  if (const int high = fcntl(number, F_DUPFD_CLOEXEC, seldom_used); high >= 0) {
    close(std::exchange(number_, high));
  }
}

guarded_socket& guarded_socket::operator=(guarded_socket&& other) noexcept {
  std::swap(number_, other.number_);
  std::swap(inode_, other.inode_);
  return *this;
}

guarded_socket::~guarded_socket() { const descriptor closed{get()}; }

int guarded_socket::get() const { return inode_of(number_) == inode_ ? number_ : -1; }

std::optional<local_connection> local_connection::to(const std::string& name) {
  guarded_socket own{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  return at_address(connect, own.get(), name) == 0 ? std::optional<local_connection>{std::move(own)}
                                                   : std::nullopt;
}

std::optional<int> local_connection::own_peer() const {
  ucred peer{};
  socklen_t size = sizeof(peer);
  return getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                 peer.uid == geteuid()
             ? std::optional{peer.pid}
             : std::nullopt;
}

bool local_connection::is_closed() const {
  pollfd wanted{.fd = socket_.get(), .events = POLLRDHUP};
  return poll(&wanted, 1, 0) != 0;
}

bool local_connection::send(std::string_view bytes, instant deadline) const {
  while (!bytes.empty()) {
    const ssize_t sent =
        ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    } else if (!await_retry(socket_.get(), POLLOUT, deadline)) {
      return false;
    }
  }
  return true;
}

std::string local_connection::receive(std::size_t most, instant deadline) const {
  std::string bytes(most, '\0');
  while (true) {
    const ssize_t count = recv(socket_.get(), bytes.data(), most, MSG_DONTWAIT);
    if (count >= 0) {
      bytes.resize(static_cast<std::size_t>(count));
      return bytes;
    }
    if (!await_retry(socket_.get(), POLLIN, deadline)) {
      return "";
    }
  }
}

guarded_socket listen_locally(const std::string& name) {
  constexpr int most_callers = 8;
  guarded_socket own{checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")};
  checked(at_address(bind, own.get(), name), "bind");
  checked(listen(own.get(), most_callers), "listen");
  return own;
}

std::vector<std::string> local_listeners(std::string_view prefix) {
  // A listener's connections are listed under its name too.
  std::set<std::string> names;
  const std::string marked = " @" + std::string{prefix};
  std::ifstream table{"/proc/net/unix"};
  for (std::string line; std::getline(table, line);) {
    if (const std::size_t start = line.find(marked); start != std::string::npos) {
      names.insert(line.substr(start + 2));
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace cotenant::ipc
