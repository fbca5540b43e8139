#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include <curl/curl.h>

#include "ipc/system/clock.hpp"
#include "ipc/system/descriptor.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::workloads::server {

struct http_request {
  std::string url;
  std::shared_ptr<const std::string> body;  ///< Null for GET.
  bool is_streamed = false;
};

struct http_outcome {
  enum class ending : std::uint8_t { answered, not_connected, timed_out, broken };

  ending how = ending::answered;
  long status = 0;
  std::string cause;  ///< Unless it was answered.
};

/// Is told what becomes of one request.
class http_listener : public immovable {
 public:
  /// A piece of the answer's body. Pieces that came together have the same time. False ends the
  /// request as broken.
  virtual bool receive(std::string_view bytes, ipc::instant time) = 0;
  virtual void finish(const http_outcome& outcome) = 0;
};

/// Many requests at once, on one thread and on kept-alive connections. It follows no redirect, uses
/// no proxy for loopback, and never sends a POST twice.
class http_client final : public immovable {
 public:
  /// `timeout` is for the whole of each request.
  http_client(const std::vector<std::string>& headers, nanoseconds timeout);
  ~http_client() override;

  /// Throws std::runtime_error if the URL is malformed.
  void send(const http_request& request, std::unique_ptr<http_listener> listener);
  /// Waits until something happens or the time comes, and tells the listeners.
  void wait_until(ipc::instant time);
  /// Makes that wait end when this descriptor is readable too, and then calls `ready`.
  void watch(const std::vector<int>& descriptors, std::function<void()> ready);
  /// Drops the requests that are out, and tells nobody.
  void cancel_all();

  [[nodiscard]] std::size_t outstanding() const { return transfers_.size(); }

  /// Whether something accepts connections at a URL's host and port.
  static bool is_listening(const std::string& url);
  static std::string escaped(std::string_view text);

 private:
  using easy_handle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
  using header_list = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  struct transfer {
    easy_handle handle{nullptr, curl_easy_cleanup};
    std::shared_ptr<CURLU> url;
    std::shared_ptr<const std::string> body;
    std::unique_ptr<http_listener> listener;
    const http_client* client = nullptr;
    bool was_sent = false;
  };

  static int follow_socket(CURL* handle, curl_socket_t socket, int what, void* self, void* known);
  static int set_timer(CURLM* multi, long timeout_ms, void* self);
  static std::size_t pass_on(char* bytes, std::size_t size, std::size_t count, void* sent);
  static int allow_once(void* sent, char* /*ip*/, char* /*own_ip*/, int /*port*/, int /*own_port*/);
  void trust_authorities(CURL* handle) const;
  [[nodiscard]] easy_handle blank_handle();
  void act(curl_socket_t socket, int events);

  ipc::descriptor epoll_;
  ipc::descriptor timer_;
  ipc::instant timer_set_for_;
  ipc::instant curl_wakes_ = ipc::instant::max();
  std::vector<int> watched_;
  std::function<void()> on_watched_;
  ipc::instant woke_;  ///< When the sockets were last found ready.
  long timeout_ms_;
  std::string authorities_file_;
  std::string authorities_folder_;
  header_list get_headers_;
  header_list json_headers_;
  header_list other_headers_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, curl_multi_cleanup};
  std::unordered_map<CURL*, transfer> transfers_;
  std::string last_url_;
  std::shared_ptr<CURLU> last_parts_;
  bool is_last_on_loopback_ = false;
  std::vector<easy_handle> idle_;  ///< Handles are costly to set up.
};

}  // namespace cotenant::workloads::server
