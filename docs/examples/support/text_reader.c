#include "support/text_reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "support/number.h"

static const char kBlanks[] = " \t";
static const char kByteOrderMark[] = "\xEF\xBB\xBF";

void Reject(TextReader* reader, const char* format, ...) {
  if (reader->failed) return;
  reader->failed = true;
  const int used =
      snprintf(reader->error, sizeof reader->error, "line %" PRIu64 ": ",
               reader->line_number > 0 ? reader->line_number : 1);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reader->error + used, sizeof reader->error - (size_t)used, format,
            arguments);
  va_end(arguments);
}

// The next byte, with every kind of line end as '\n'.
static int ReadByte(TextReader* reader) {
  const int byte = getc_unlocked(reader->file);
  if (byte == EOF && ferror(reader->file)) {
    Reject(reader, "cannot read: %s", strerror(errno));
  }
  if (byte != '\r') return byte;
  const int following = getc_unlocked(reader->file);
  if (following != '\n') ungetc(following, reader->file);
  return '\n';
}

static bool ReadLine(TextReader* reader) {
  size_t length = 0;
  int byte = ReadByte(reader);
  const bool found = byte != EOF;
  if (found) ++reader->line_number;
  for (; byte != EOF && byte != '\n' && !reader->failed;
       byte = ReadByte(reader)) {
    if (iscntrl(byte) && byte != '\t') {
      Reject(reader,
             "byte 0x%02x is not text: unpack the file if it is compressed, "
             "or save it as UTF-8",
             (unsigned)byte);
    } else if (length == kMaxLineBytes) {
      Reject(reader, "the line is longer than %d bytes", kMaxLineBytes);
    } else {
      reader->line[length++] = (char)byte;
    }
  }
  reader->line[length] = '\0';
  reader->taken = 0;
  return found && !reader->failed;
}

bool ReadNextLine(TextReader* reader) {
  while (!reader->failed && ReadLine(reader)) {
    const size_t mark = sizeof kByteOrderMark - 1;
    if (strncmp(reader->line, kByteOrderMark, mark) == 0) reader->taken = mark;
    if (PeekField(reader) != '\0') return true;
  }
  return false;
}

static size_t SkipBlanks(const TextReader* reader, size_t position) {
  return position + strspn(reader->line + position, kBlanks);
}

static size_t SkipField(const TextReader* reader, size_t position) {
  return position + strcspn(reader->line + position, kBlanks);
}

char PeekField(const TextReader* reader) {
  return reader->line[SkipBlanks(reader, reader->taken)];
}

const char* ReadField(TextReader* reader) {
  const size_t start = SkipBlanks(reader, reader->taken);
  reader->taken = SkipField(reader, start);
  if (reader->line[reader->taken] != '\0') reader->line[reader->taken++] = '\0';
  return reader->line + start;
}

const char* ReadLastField(TextReader* reader) {
  char* rest = reader->line + reader->taken;
  char* field = rest + strlen(rest);
  while (field > rest && strchr(kBlanks, field[-1])) *--field = '\0';
  while (field > rest && !strchr(kBlanks, field[-1])) --field;
  if (field == rest) return ReadField(reader);
  field[-1] = '\0';
  return field;
}

size_t CountRemainingFields(const TextReader* reader) {
  size_t count = 0;
  for (size_t at = SkipBlanks(reader, reader->taken); reader->line[at] != '\0';
       at = SkipBlanks(reader, SkipField(reader, at))) {
    ++count;
  }
  return count;
}

uint32_t ParseField(TextReader* reader, const char* what, const char* field,
                    uint32_t min, uint32_t max) {
  uint32_t value = min;
  if (*field == '\0') {
    Reject(reader, "%s is missing", what);
  } else if (!ParseNumber(field, min, max, &value)) {
    Reject(reader, NOT_A_NUMBER_IN_RANGE, what, field, min, max);
  }
  return value;
}

uint32_t ReadNumber(TextReader* reader, const char* what, uint32_t min,
                    uint32_t max) {
  return ParseField(reader, what, ReadField(reader), min, max);
}

void ExpectWord(TextReader* reader, const char* word) {
  const char* field = ReadField(reader);
  if (strcasecmp(field, word) != 0) {
    Reject(reader, "expected \"%s\", found \"%.40s\"", word, field);
  }
}

void ExpectLineEnd(TextReader* reader) {
  const char* field = ReadField(reader);
  if (*field != '\0') {
    Reject(reader, "expected the end of the line, found \"%.40s\"", field);
  }
}
