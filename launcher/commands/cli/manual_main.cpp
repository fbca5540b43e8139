// Run by the build: writes the manual page and the bash completion to the two files named.

#include <cstdlib>
#include <fstream>

#include "launcher/commands/cli/command_summary.hpp"

int main(int argc, char** argv) {
  using namespace cotenant;
  using namespace cotenant::launcher;
  const program_summary program = summarise_program();
  return argc == 3 && std::ofstream{argv[1]} << manual_page(program) << std::flush &&
                 std::ofstream{argv[2]} << bash_completion(program) << std::flush
             ? EXIT_SUCCESS
             : EXIT_FAILURE;
}
