#pragma once

namespace shoal::bench {

/// Measures both routes of each deciding cell, and prints routes.inc. False if a cell could not be
/// measured; a comment in the file then says so. The process must not have used a card.
bool print_routes();

}  // namespace shoal::bench
