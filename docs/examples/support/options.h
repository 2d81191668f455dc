// Command lines of the form "[--NAME VALUE]... [OPERAND]...".
#ifndef DOCS_EXAMPLES_SUPPORT_OPTIONS_H_
#define DOCS_EXAMPLES_SUPPORT_OPTIONS_H_

#include <stdint.h>

// Sets either `number`, which has a range, or `text`.
typedef struct Option {
  const char* name;
  const char* help;
  uint32_t* number;
  uint32_t min;
  uint32_t max;
  const char** text;
} Option;

typedef struct Command {
  const char* operands;
  const char* help;
  int max_operands;
  const Option* options;  // Ends with one that has no name.
} Command;

Option MakeWorkersOption(uint32_t* workers);

// Returns the operands, ending with null. Exits after --help or a mistake.
char** ParseCommand(const Command* command, int argc, char** argv);

#endif  // DOCS_EXAMPLES_SUPPORT_OPTIONS_H_
