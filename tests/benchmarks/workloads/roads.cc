#include "tests/benchmarks/workloads/roads.h"

#include "shortest_paths/dimacs.h"
#include "shortest_paths/road_grid.h"

namespace bench {

const Graph& LoadGraph(const Request& request) {
  const auto file = request.GetText("file");
  static const Graph graph =
      file ? LoadDimacs(file->c_str())
           : GenerateRoadGrid(request.GetNumber("side"), 1);
  return graph;
}

}  // namespace bench
