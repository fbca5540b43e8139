// A C++ program as a worker. Its query sorts some numbers; yours would call the device, and wait.
//
//     launcher --procs 1,2 --backend host --param count=1000,100000 -- serve {count}

#include <algorithm>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include <cotenant.h>

int main(int argc, char** argv) {
  cotenant_session* const session = cotenant_join();
  if (session == nullptr) {
    std::cerr << cotenant_error() << '\n';
    return 1;
  }
  std::mt19937 random{static_cast<unsigned>(cotenant_rank(session))};
  std::vector<std::mt19937::result_type> numbers(argc > 1 ? std::stoul(argv[1]) : 10'000);

  while (cotenant_next(session) != 0) {
    std::ranges::generate(numbers, std::ref(random));
    std::ranges::sort(numbers);
  }
  cotenant_leave(session);
}
