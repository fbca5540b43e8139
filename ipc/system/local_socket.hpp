#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sys/types.h>

#include "ipc/system/clock.hpp"

// Stream sockets in Linux's abstract namespace. They have no file, so a killed process leaves
// nothing behind. They have no permissions either, so each end has to check the other's user.
namespace cotenant::ipc {

/// Owns a socket inside a program that may close any descriptor, and get its number again.
class guarded_socket {
 public:
  /// Takes a descriptor over. It may be -1.
  explicit guarded_socket(int number = -1);
  guarded_socket(guarded_socket&& other) noexcept { *this = std::move(other); }
  guarded_socket& operator=(guarded_socket&& other) noexcept;
  ~guarded_socket();

  /// -1 once the number is no longer this socket's.
  [[nodiscard]] int get() const;

 private:
  int number_ = -1;
  ino_t inode_ = 0;
};

/// One end of a connection. No call raises SIGPIPE or waits beyond its deadline.
class local_connection {
 public:
  explicit local_connection(guarded_socket socket) : socket_(std::move(socket)) {}

  /// Null if nothing listens there, or it has too many callers.
  static std::optional<local_connection> to(const std::string& name);

  /// The other end's process, if it is this user's. 0 if this PID namespace cannot see it.
  [[nodiscard]] std::optional<int> own_peer() const;

  /// Whether the other end has gone. What it had sent can still be received.
  [[nodiscard]] bool is_closed() const;

  /// False if not all of it could be sent.
  [[nodiscard]] bool send(std::string_view bytes, instant deadline) const;

  /// Between one and `most` bytes. None at the deadline, or once the other end has closed.
  [[nodiscard]] std::string receive(std::size_t most, instant deadline) const;

 private:
  guarded_socket socket_;
};

/// Throws std::system_error.
guarded_socket listen_locally(const std::string& name);

/// The names with this prefix that are in use in this network namespace.
std::vector<std::string> local_listeners(std::string_view prefix);

}  // namespace cotenant::ipc
