// Any bytes are rejected, or give a map and queries between its free cells. A
// '|' parts the map file from the scenario file.
#include "routes/moving_ai.h"
#include "tests/examples/fuzz_input.h"

static void ReadScenarios(const Map* map, const uint8_t* bytes, size_t size) {
  TextReader* reader = OpenBytes(bytes, size);
  const QueryList list = ParseScenarios(reader, map);
  if (CloseBytes(reader)) {
    Require(list.count > 0);
    for (size_t i = 0; i < list.count; ++i) {
      const Query query = list.queries[i];
      Require(map->is_free[GetCell(map, query.start)] &&
              map->is_free[GetCell(map, query.goal)] && query.length >= 0);
    }
  }
  free(list.queries);
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  const uint8_t* bar = memchr(bytes, '|', size);
  const size_t map_size = bar != nullptr ? (size_t)(bar - bytes) : size;
  TextReader* reader = OpenBytes(bytes, map_size);
  const Map map = ParseMap(reader);
  if (CloseBytes(reader) && bar != nullptr) {
    ReadScenarios(&map, bar + 1, size - map_size - 1);
  }
  free(map.is_free);
  return 0;
}
