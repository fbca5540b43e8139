// No watcher, however it behaves, may harm a program.

#include <random>
#include <thread>

#include "ipc/control.hpp"
#include "ipc/system/local_socket.hpp"
#include "tests/support/watched_gpu.hpp"

namespace cotenant::testing {
namespace {

using namespace std::chrono_literals;

std::size_t count_of(const running_program& one, const std::string& what) {
  return launcher::entries_of(fmt::format("/proc/{}/{}", one.pid(), what)).size();
}

/// Empty if it has none.
std::string socket_of(int pid) {
  for (const std::string& name : ipc::local_listeners(ipc::observer_socket_prefix)) {
    if (const auto made = ipc::local_connection::to(name); made && made->own_peer() == pid) {
      return name;
    }
  }
  return "";
}

TEST_CASE_METHOD(watched_gpu, "a recording ends by itself, whatever the watcher does") {
  const program one = deploy("one");
  auto watcher = ipc::local_connection::to(socket_of(one->pid()));
  const std::string record{static_cast<char>(ipc::observer_order::record)};
  REQUIRE((watcher && watcher->send(record, ipc::now())));
  REQUIRE(eventually([&] { return state_of(*one) == "1 1"; }));
  SECTION("it falls silent") {}
  SECTION("it dies") { watcher.reset(); }
  SECTION("it talks nonsense") { CHECK((watcher && watcher->send("GET / HTTP/1.1", ipc::now()))); }
  CHECK(eventually([&] { return state_of(*one) == "0 0"; }));
  CHECK(process_called(whole_sample(), "one")["gpu_share"] > 0);
  const outcome ended = stop(*one);
  CHECK((ended.status == 0 && ended.errors.empty()));
}

TEST_CASE_METHOD(watched_gpu,
                 "a program keeps a descriptor that has the number of the observer's") {
  const program closing = deploy("closing", {}, "close");
  const program watcher = start("watch --sample 1s --quiet");
  const outcome ended = closing->finish();
  CHECK((ended.status == 0 && ended.errors.empty()));
}

TEST_CASE_METHOD(watched_gpu, "another user gets no answer") {
  if (geteuid() != 0) {
    WARN("Only root can act as another user.");
    return;
  }
  const program one = deploy("one");
  const auto answer_to = [&](int user) {
    write("ask.py",
          fmt::format("import os, socket\nos.setuid({})\n"
                      "link = socket.socket(socket.AF_UNIX)\nlink.connect('\\0{}')\n"
                      "try: link.send(bytes([{}])); print(len(link.recv(1)))\n"
                      "except ConnectionError: print(0)",
                      user, socket_of(one->pid()), static_cast<int>(ipc::observer_order::record)));
    return shell("python3 ask.py").output;
  };
  CHECK(answer_to(1) == "0\n");
  CHECK(state_of(*one, "states") == "0 0\n");
  CHECK(answer_to(0) == "1\n");
}

TEST_CASE_METHOD(watched_gpu, "a stopped program holds nobody up, and a fork keeps no socket") {
  const program running = deploy("running");
  const program parent = deploy("parent", {}, "fork");
  const std::vector<int> children = launcher::children_of(parent->pid());
  const std::string socket = socket_of(parent->pid());
  REQUIRE((children.size() == 1 && !socket.empty()));
  kill(parent->pid(), SIGSTOP);
  const json seen = whole_sample();
  CHECK(process_called(seen, "running")["waiting_share"] == 0.0);
  CHECK(process_called(seen, "parent")["waiting_share"].is_null());
  kill(parent->pid(), SIGKILL);
  CHECK(eventually([&] { return !ipc::local_connection::to(socket); }));
  kill(children.front(), SIGKILL);
}

TEST_CASE_METHOD(watched_gpu, "200 random starts and kills harm no program, and leak nothing") {
  const program lasting = deploy("lasting");
  const auto holdings = [&] {
    return std::pair{count_of(*lasting, "fd"), count_of(*lasting, "task")};
  };
  static_cast<void>(whole_sample());
  REQUIRE(eventually([&] { return state_of(*lasting) == "0 0"; }));
  const auto held = holdings();
  const std::int64_t bytes = launcher::resident_bytes_of(lasting->pid());

  // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc*): a failure should be repeatable
  std::mt19937 random{1};
  std::array<program, 3> watchers;
  std::array<program, 2> programs;
  std::vector<std::string> sockets;
  int ended_while_recording = 0;
  for (int step = 0; step < 200; ++step) {
    // Watchers take a second to reach their first burst, and a kill matters most during one.
    const bool ends_watcher = random() % 3 == 0;
    if (step % 10 == 9 && watchers != decltype(watchers){}) {
      REQUIRE(eventually([&] { return state_of(*lasting) == "1 1"; }));
    }
    std::this_thread::sleep_for(1ms * (random() % 80));
    program& chosen = ends_watcher ? watchers.at(random() % 3) : programs.at(random() % 2);
    const bool is_orderly = random() % 2 == 0;
    if (!chosen) {
      chosen = ends_watcher ? start("watch --sample 1s --quiet") : deploy("passing");
      sockets.push_back(socket_of(chosen->pid()));
      continue;
    }
    CAPTURE(step, ends_watcher, is_orderly, chosen->errors());
    REQUIRE(launcher::is_running(chosen->pid()));
    ended_while_recording += state_of(*lasting) == "1 1" ? 1 : 0;
    kill(chosen->pid(), is_orderly ? SIGTERM : SIGKILL);
    const outcome ended = std::exchange(chosen, nullptr)->finish();
    CHECK(ended.errors.empty());
    CHECK((ends_watcher || ended.status == (is_orderly ? 0 : 128 + SIGKILL)));
  }
  CHECK(ended_while_recording > 0);
  watchers = {};
  programs = {};

  CHECK(eventually([&] { return state_of(*lasting) == "0 0" && holdings() == held; }));
  CHECK(launcher::resident_bytes_of(lasting->pid()) - bytes < 8 << 20);
  CHECK(std::ranges::find_first_of(sockets, ipc::local_listeners(ipc::observer_socket_prefix)) ==
        sockets.end());
  CHECK(process_called(whole_sample(), "lasting")["gpu_share"] > 0);
  const outcome ended = stop(*lasting);
  CHECK((ended.status == 0 && ended.errors.empty()));
  CHECK(eventually([&] { return processes().empty(); }));
}

}  // namespace
}  // namespace cotenant::testing
