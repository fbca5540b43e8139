#include "launcher/supervision/programs/program_supervisor.hpp"

int main(int argc, char** argv) {
  return cotenant::launcher::program_supervisor_main(
      {argv + 1, static_cast<std::size_t>(argc - 1)});
}
