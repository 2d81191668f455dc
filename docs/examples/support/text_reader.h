// Reads lines of fields, and remembers the first error with its line number.
// After an error there are no more lines, so a parser need not check each
// field.
#ifndef DOCS_EXAMPLES_SUPPORT_TEXT_READER_H_
#define DOCS_EXAMPLES_SUPPORT_TEXT_READER_H_

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

constexpr int kMaxLineBytes = 65536;

// Set `file` and zero the others.
typedef struct TextReader {
  FILE* file;
  uint64_t line_number;
  size_t taken;  // Bytes of `line` already handed out.
  bool failed;
  char error[256];
  char line[kMaxLineBytes + 1];
} TextReader;

// Moves to the next line that is not blank. Lines end in LF, CRLF or CR, and
// may start with a UTF-8 byte-order mark. False at the end or after an error.
bool ReadNextLine(TextReader* reader);

// The first character of the next field, which stays untaken.
char PeekField(const TextReader* reader);

// Take the next or the last field that spaces and tabs set apart; "" if none.
const char* ReadField(TextReader* reader);
const char* ReadLastField(TextReader* reader);
size_t CountRemainingFields(const TextReader* reader);

// The field's value. If it has none in range: an error, and `min`.
uint32_t ParseField(TextReader* reader, const char* what, const char* field,
                    uint32_t min, uint32_t max);
uint32_t ReadNumber(TextReader* reader, const char* what, uint32_t min,
                    uint32_t max);

void ExpectWord(TextReader* reader, const char* word);
void ExpectLineEnd(TextReader* reader);

[[gnu::format(printf, 2, 3)]] void Reject(TextReader* reader,
                                          const char* format, ...);

#ifdef __cplusplus
}
#endif

#endif  // DOCS_EXAMPLES_SUPPORT_TEXT_READER_H_
