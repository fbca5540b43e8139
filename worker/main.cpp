#include <cstdlib>
#include <iostream>

#include "worker/roles.hpp"

int main(int argc, char** argv) {
  try {
    return cotenant::worker::worker_main({argv, static_cast<std::size_t>(argc)},
                                         *cotenant::device::make_backend());
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
