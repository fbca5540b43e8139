#include "worker/roles.hpp"

int main(int argc, char** argv) {
  return cotenant::worker::worker_main({argv, static_cast<std::size_t>(argc)},
                                       *cotenant::device::make_backend());
}
