#pragma once

#include <cstdint>

// What the fields of a `shoal_batch` and a `shoal_scalar` mean. A zeroed one is no operand.
namespace shoal::c {

enum BatchForm : std::int32_t { single_form = 1, strided_form, gathered_form, mixed_form };
enum BatchFlag : std::int32_t { transposed_flag = 1, conjugated_flag = 2, summed_flag = 4 };
enum ScalarForm : std::int32_t { value_form = 1, each_form, indirect_form, indirect_each_form };

}  // namespace shoal::c
