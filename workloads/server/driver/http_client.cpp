#include "workloads/server/driver/http_client.hpp"

#include <csignal>
#include <cstdlib>
#include <span>
#include <stdexcept>
#include <utility>

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "model/support/text.hpp"
#include "workloads/server/request_bodies.hpp"

namespace cotenant::workloads::server {

namespace {

constexpr const char* setting_up = "cannot set up the load generator";

curl_slist* headers_with(std::vector<std::string> headers, const std::string& content_type) {
  if (!content_type.empty() && std::ranges::none_of(headers, [](const std::string& each) {
        return boost::istarts_with(each, "content-type:");
      })) {
    headers.push_back("Content-Type: " + content_type);
  }
  headers.emplace_back("Expect:");  // or a large body would first wait for the server's consent
  curl_slist* list = nullptr;
  for (const std::string& each : headers) {
    list = curl_slist_append(list, each.c_str());
  }
  return list;
}

std::shared_ptr<CURLU> parsed(const std::string& url) {
  std::shared_ptr<CURLU> parts{curl_url(), curl_url_cleanup};
  if (curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    throw std::runtime_error(fmt::format("the URL {} is malformed", in_quotes(url)));
  }
  return parts;
}

bool is_on_loopback(CURLU* url) {
  char* text = nullptr;
  if (curl_url_get(url, CURLUPART_HOST, &text, 0) != CURLUE_OK) {
    throw std::runtime_error("the URL is malformed: it names no host");
  }
  const std::string host = canonical_name(text);
  curl_free(text);
  return host == "localhost" || host.ends_with(".localhost") || host == "[::1]" ||
         host == "0.0.0.0" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

/// The value of the first of these environment variables that has one.
std::string first_variable(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the supervisor sets no variable
    if (const char* const value = std::getenv(name); value != nullptr && *value != '\0') {
      return value;
    }
  }
  return "";
}

void add_to_epoll(int epoll, int descriptor) {
  epoll_event event{.events = EPOLLIN, .data = {.fd = descriptor}};
  ipc::checked(epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event), setting_up);
}

http_outcome outcome_of(CURL* handle, CURLcode code) {
  using enum http_outcome::ending;
  http_outcome outcome;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &outcome.status);
  if (code == CURLE_OK) {
    return outcome;
  }
  long system_error = 0;
  curl_easy_getinfo(handle, CURLINFO_OS_ERRNO, &system_error);
  const bool unconnected = code == CURLE_COULDNT_CONNECT;
  outcome.how = unconnected ? not_connected : broken;
  outcome.how = code == CURLE_OPERATION_TIMEDOUT ? timed_out : outcome.how;
  outcome.cause = unconnected && system_error != 0
                      ? std::generic_category().message(static_cast<int>(system_error))
                      : curl_easy_strerror(code);
  if (code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_GOT_NOTHING) {
    outcome.cause = "the server closed the connection without an answer";
  } else if (code == CURLE_PEER_FAILED_VERIFICATION) {
    outcome.cause =
        "its certificate is not trusted, or is for another name; set SSL_CERT_FILE to "
        "the certificate of a private authority";
  }
  return outcome;
}

}  // namespace

http_client::http_client(const std::vector<std::string>& headers, nanoseconds timeout)
    : epoll_(ipc::checked(epoll_create1(EPOLL_CLOEXEC), setting_up)),
      timer_(ipc::checked(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK), setting_up)),
      timeout_ms_(std::chrono::ceil<std::chrono::milliseconds>(timeout).count()),
      authorities_file_(first_variable({"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"})),
      authorities_folder_(first_variable({"SSL_CERT_DIR"})),
      get_headers_(headers_with(headers, ""), curl_slist_free_all),
      json_headers_(headers_with(headers, "application/json"), curl_slist_free_all),
      other_headers_(headers_with(headers, "application/octet-stream"), curl_slist_free_all) {
  // TLS writes to a socket that the server may have closed.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  curl_global_init(CURL_GLOBAL_DEFAULT);
  multi_.reset(curl_multi_init());
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, follow_socket);
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, set_timer);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
  // By default, connections would be closed whenever few requests are out.
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, 1L << 15);
  add_to_epoll(epoll_.get(), timer_.get());
}

http_client::~http_client() { cancel_all(); }

void http_client::cancel_all() {
  for (const auto& each : transfers_) {
    curl_multi_remove_handle(multi_.get(), each.first);
  }
  transfers_.clear();
}

int http_client::follow_socket(CURL* /*handle*/, curl_socket_t socket, int what, void* self,
                               void* known) {
  auto& client = *static_cast<http_client*>(self);
  epoll_event event{.events = ((what & CURL_POLL_IN) != 0 ? EPOLLIN : 0U) |
                              ((what & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U),
                    .data = {.fd = socket}};
  if (what == CURL_POLL_REMOVE) {
    epoll_ctl(client.epoll_.get(), EPOLL_CTL_DEL, socket, nullptr);
    return 0;
  }
  epoll_ctl(client.epoll_.get(), known != nullptr ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, socket, &event);
  curl_multi_assign(client.multi_.get(), socket, self);
  return 0;
}

int http_client::set_timer(CURLM* /*multi*/, long timeout_ms, void* self) {
  static_cast<http_client*>(self)->curl_wakes_ =
      timeout_ms < 0 ? ipc::instant::max() : ipc::now() + std::chrono::milliseconds{timeout_ms};
  return 0;
}

std::size_t http_client::pass_on(char* bytes, std::size_t size, std::size_t count, void* sent) {
  const auto& own = *static_cast<transfer*>(sent);
  return own.listener->receive({bytes, size * count}, own.client->woke_) ? size * count : 0;
}

/// libcurl would send a request again if a kept-alive connection closed without an answer.
int http_client::allow_once(void* sent, char* /*ip*/, char* /*own_ip*/, int /*port*/,
                            int /*own_port*/) {
  return std::exchange(static_cast<transfer*>(sent)->was_sent, true) ? CURL_PREREQFUNC_ABORT
                                                                     : CURL_PREREQFUNC_OK;
}

void http_client::trust_authorities(CURL* handle) const {
  if (!authorities_file_.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, authorities_file_.c_str());
  }
  if (!authorities_folder_.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAPATH, authorities_folder_.c_str());
  }
}

http_client::easy_handle http_client::blank_handle() {
  if (idle_.empty()) {
    return {curl_easy_init(), curl_easy_cleanup};
  }
  easy_handle reused = std::move(idle_.back());
  idle_.pop_back();
  // Otherwise libcurl adds up the kept-alive connections that it has found closed, and fails the
  // sixth request that does.
  curl_easy_reset(reused.get());
  return reused;
}

void http_client::send(const http_request& request, std::unique_ptr<http_listener> listener) {
  // Parsing a URL is a tenth of libcurl's work for a request.
  if (!last_parts_ || request.url != last_url_) {
    last_parts_ = parsed(request.url);
    is_last_on_loopback_ = is_on_loopback(last_parts_.get());
    last_url_ = request.url;
  }
  easy_handle blank = blank_handle();
  CURL* const handle = blank.get();
  transfer& next = transfers_[handle] = {.handle = std::move(blank),
                                         .url = last_parts_,
                                         .body = request.body,
                                         .listener = std::move(listener),
                                         .client = this};
  trust_authorities(handle);
  curl_easy_setopt(handle, CURLOPT_CURLU, next.url.get());
  curl_easy_setopt(handle, CURLOPT_PROXY, is_last_on_loopback_ ? "" : nullptr);
  curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, timeout_ms_);
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "cotenant");
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, pass_on);
  // llama.cpp closes a connection after a stream, unannounced, and the next request could be lost
  // in it. Under TLS a new connection would add too much to the first token's time.
  if (request.is_streamed && !boost::istarts_with(request.url, "https:")) {
    curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, 1L);
  }
  if (const auto& body = request.body) {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body->size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body->data());
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, allow_once);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, &next);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER,
                     (looks_like_json(*body) ? json_headers_ : other_headers_).get());
  } else {
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, get_headers_.get());
  }
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &next);
  curl_multi_add_handle(multi_.get(), handle);
  act(CURL_SOCKET_TIMEOUT, 0);  // so that it leaves now
}

void http_client::act(curl_socket_t socket, int events) {
  int count = 0;
  woke_ = ipc::now();
  curl_multi_socket_action(multi_.get(), socket, events, &count);
  while (const CURLMsg* const message = curl_multi_info_read(multi_.get(), &count)) {
    CURL* const handle = message->easy_handle;
    const http_outcome outcome = outcome_of(handle, message->data.result);
    curl_multi_remove_handle(multi_.get(), handle);
    transfer ended = std::move(transfers_.extract(handle).mapped());
    idle_.push_back(std::move(ended.handle));
    ended.listener->finish(outcome);
  }
}

void http_client::watch(const std::vector<int>& descriptors, std::function<void()> ready) {
  for (const int each : descriptors) {
    add_to_epoll(epoll_.get(), each);
  }
  watched_ = descriptors;
  on_watched_ = std::move(ready);
}

void http_client::wait_until(ipc::instant time) {
  // epoll's own time limit is in whole milliseconds, which is too coarse for arrivals.
  time = std::min(time, curl_wakes_);
  const bool is_due = time <= ipc::now();
  if (!is_due && std::exchange(timer_set_for_, time) != time) {
    const std::int64_t ns = time.time_since_epoch().count();
    const itimerspec setting{
        .it_value = {.tv_sec = ns / std::nano::den, .tv_nsec = ns % std::nano::den}};
    ipc::checked(timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr),
                 "cannot set a timer");
  }
  std::array<epoll_event, 64> events;  // NOLINT(*-member-init): epoll_wait fills it
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), is_due ? 0 : -1);
  for (const epoll_event& event :
       std::span{events}.first(static_cast<std::size_t>(std::max(count, 0)))) {
    const int descriptor = event.data.fd;
    if (std::uint64_t expirations = 0; descriptor == timer_.get()) {
      [[maybe_unused]] const auto got = read(descriptor, &expirations, sizeof expirations);
    } else if (std::ranges::count(watched_, descriptor) != 0) {
      on_watched_();
    } else {
      act(descriptor, ((event.events & ~EPOLLOUT) != 0 ? CURL_CSELECT_IN : 0) |
                          ((event.events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0));
    }
  }
  if (curl_wakes_ <= ipc::now()) {
    curl_wakes_ = ipc::instant::max();
    act(CURL_SOCKET_TIMEOUT, 0);
    long timeout_ms = 0;
    curl_multi_timeout(multi_.get(), &timeout_ms);
    set_timer(multi_.get(), timeout_ms, this);
  }
}

bool http_client::is_listening(const std::string& url) {
  const easy_handle handle{curl_easy_init(), curl_easy_cleanup};
  curl_easy_setopt(handle.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(handle.get(), CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(handle.get(), CURLOPT_TIMEOUT_MS, 1000L);
  return is_on_loopback(parsed(url).get()) && curl_easy_perform(handle.get()) == CURLE_OK;
}

std::string http_client::escaped(std::string_view text) {
  const std::unique_ptr<char, decltype(&curl_free)> made{
      curl_easy_escape(nullptr, std::string{text}.c_str(), 0), curl_free};
  return made.get();
}

}  // namespace cotenant::workloads::server
