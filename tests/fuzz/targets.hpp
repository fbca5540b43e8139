#pragma once

#include <string_view>

// Each takes any bytes. It returns, or throws input_error; anything else is a fault.
namespace cotenant::testing {

/// Lines of "setting=value". What is accepted has to read back from its own text and JSON.
void fuzz_settings(std::string_view bytes);

/// A word a line.
void fuzz_command_line(std::string_view bytes);

void fuzz_study(std::string_view bytes);

void fuzz_trace(std::string_view bytes);

/// A server's streamed answer. How it is cut into pieces must not matter.
void fuzz_token_stream(std::string_view bytes);

void fuzz_observer_messages(std::string_view bytes);

/// A program's output, in which a score is sought. It is also a text with placeholders.
void fuzz_program_output(std::string_view bytes);

/// Through to every printer.
void fuzz_results(std::string_view bytes);

}  // namespace cotenant::testing
