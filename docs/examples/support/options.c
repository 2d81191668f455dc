#include "support/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <takeaway.h>

#include "support/fatal_error.h"
#include "support/number.h"

Option MakeWorkersOption(uint32_t* workers) {
  return (Option){"workers", "how many workers (default: one per CPU)", workers,
                  1, TQ_MAX_WORKERS};
}

static void PrintHelp(const Command* command) {
  printf("usage: %s [OPTION]... %s\n%s\n\n", program_invocation_short_name,
         command->operands, command->help);
  for (const Option* option = command->options; option->name; ++option) {
    printf("  --%-10s %-6s %s", option->name, option->text ? "VALUE" : "N",
           option->help);
    if (option->number != nullptr && *option->number != 0) {
      printf(" (default: %" PRIu32 ")", *option->number);
    }
    putchar('\n');
  }
}

// The options, then --help, in getopt_long's format.
static struct option* GetoptTable(const Option* options) {
  size_t count = 0;
  while (options[count].name != nullptr) ++count;
  struct option* table = Allocate(count + 2, sizeof *table);
  for (size_t i = 0; i < count; ++i) {
    table[i] = (struct option){options[i].name, required_argument};
  }
  table[count] = (struct option){"help", no_argument, nullptr, 'h'};
  return table;
}

char** ParseCommand(const Command* command, int argc, char** argv) {
  struct option* table = GetoptTable(command->options);
  int index = 0;
  int found = 0;
  while ((found = getopt_long(argc, argv, "h", table, &index)) == 0) {
    const Option* option = &command->options[index];
    if (option->text != nullptr) {
      *option->text = optarg;
    } else {
      *option->number =
          ParseArgument(option->name, optarg, option->min, option->max);
    }
  }
  free(table);
  if (found == 'h') {
    PrintHelp(command);
    exit(EXIT_SUCCESS);
  }
  if (found != -1) ExitWithError("--help lists the options");
  if (argc - optind > command->max_operands) {
    ExitWithError("unexpected argument \"%s\"; see --help",
                  argv[optind + command->max_operands]);
  }
  return argv + optind;
}
