#pragma once

#include <csignal>
#include <functional>
#include <thread>
#include <utility>

namespace cotenant::client {

/// Runs it in a detached thread that takes none of the program's signals.
inline void run_in_background(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    std::thread{std::move(work)}.detach();
  } catch (const std::system_error&) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    throw;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace cotenant::client
