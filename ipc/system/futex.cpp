#include "ipc/system/futex.hpp"

#include <climits>
#include <ctime>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cotenant::ipc {

static_assert(futex_word::is_always_lock_free && sizeof(futex_word) == sizeof(std::uint32_t));

void futex_wait(const futex_word& word, std::uint32_t seen, nanoseconds limit) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(limit);
  const timespec timeout{.tv_sec = whole.count(), .tv_nsec = (limit - whole).count()};
  syscall(SYS_futex, &word, FUTEX_WAIT, seen, &timeout, nullptr, 0);
}

void futex_wake_all(const futex_word& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace cotenant::ipc
