// Run by the build: writes the manual page and the bash completion to the two files named.

#include <cstdlib>
#include <fstream>

#include "launcher/commands/cli/help.hpp"

int main(int argc, char** argv) {
  using namespace cotenant::launcher;
  return argc == 3 && std::ofstream{argv[1]} << manual_page() << std::flush &&
                 std::ofstream{argv[2]} << bash_completion() << std::flush
             ? EXIT_SUCCESS
             : EXIT_FAILURE;
}
