#pragma once

#include <atomic>
#include <cstdint>

#include "model/support/quantities.hpp"

// Sleeping on a word that may be in shared memory. std::atomic::wait has no time limit and is not
// promised to work between processes; a mutex or condition variable can be kept by a dead process.
namespace cotenant::ipc {

using futex_word = std::atomic<std::uint32_t>;

/// Returns when woken, after `limit`, or at once if the word no longer holds `seen`.
void futex_wait(const futex_word& word, std::uint32_t seen, nanoseconds limit);

void futex_wake_all(const futex_word& word);

}  // namespace cotenant::ipc
