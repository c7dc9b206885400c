#include "blocking.hpp"

#include <algorithm>
#include <map>

namespace block_solve {
namespace {

// A smaller block costs more to describe than to compute; a larger one leaves too few to a level.
constexpr Index smallest_block = 4;
constexpr Index largest_block = 32;

/// A block takes in the next row if that row has nonzeros in more than half of its columns. So the
/// sizes follow the matrix's own clusters, and few zeros are stored.
bool takes_next_row(const Triangle& triangle, const BlockRow& block) {
  const auto inside = std::ranges::count_if(
      triangle.row(block.first + block.size),
      [&](const Entry& entry) { return entry.col >= block.first && entry.col < entry.row; });
  return block.size < smallest_block || (block.size < largest_block && 2 * inside > block.size);
}

/// Makes the block rows, and gives the one that each row falls in.
std::vector<Index> cut_rows(const Triangle& triangle, std::vector<BlockRow>& rows) {
  std::vector<Index> block_of(triangle.order());
  for (Index i = 0; i < triangle.order(); ++i) {
    if (rows.empty() || !takes_next_row(triangle, rows.back())) {
      rows.emplace_back().first = i;
    }
    ++rows.back().size;
    block_of[i] = std::ssize(rows) - 1;
  }
  return block_of;
}

void fill_blocks(const Triangle& triangle, const std::vector<Index>& block_of,
                 BlockTriangle& blocks) {
  for (BlockRow& row : blocks.rows) {
    std::map<Index, Index> offsets;
    for (Index i = 0; i < row.size; ++i) {
      for (const Entry& entry : triangle.row(row.first + i)) {
        const BlockRow& column = blocks.rows[block_of[entry.col]];
        const auto [block, is_new] = offsets.try_emplace(block_of[entry.col], blocks.values.size());
        if (is_new) {
          blocks.values.resize(blocks.values.size() + row.size * column.size);
        }
        blocks.values[block->second + i * column.size + (entry.col - column.first)] = entry.value;
      }
    }
    row.diagonal = offsets.extract(block_of[row.first]).mapped();
    for (const auto& [column, offset] : offsets) {
      row.couplings.push_back({column, offset});
    }
  }
}

/// A block row's level is one past the highest level that it depends on.
std::vector<std::vector<Index>> schedule(const std::vector<BlockRow>& rows) {
  std::vector<std::vector<Index>> levels;
  std::vector<Index> level_of(rows.size());
  for (Index i = 0; i < std::ssize(rows); ++i) {
    for (const Coupling& coupling : rows[i].couplings) {
      level_of[i] = std::max(level_of[i], level_of[coupling.column] + 1);
    }
    if (level_of[i] == std::ssize(levels)) {
      levels.emplace_back();
    }
    levels[level_of[i]].push_back(i);
  }
  return levels;
}

}  // namespace

BlockTriangle cut_into_blocks(const Triangle& triangle) {
  BlockTriangle blocks;
  blocks.order = triangle.order();
  fill_blocks(triangle, cut_rows(triangle, blocks.rows), blocks);
  blocks.levels = schedule(blocks.rows);
  return blocks;
}

}  // namespace block_solve
