// A run's raw figures, for bench/report to judge and draw.
#pragma once

#include <ostream>
#include <span>

#include "comparison.hpp"
#include "report.hpp"

namespace shoal::bench {

void write_json(std::ostream& out, std::span<const Fact> facts,
                std::span<const Comparison> comparisons);

}  // namespace shoal::bench
