#include "c/forms.hpp"

#include <shoal/shoal.h>
#include <shoal/matrix.hpp>

using namespace shoal::c;

// These are the ABI.
static_assert(sizeof(shoal_matrix) == 48 && sizeof(shoal_batch) == 104 &&
              sizeof(shoal_scalar) == 40);

namespace {

shoal_matrix plain(const shoal::Matrix<const void>& view) {
  return {view.data,       view.rows,      view.cols,    view.row_stride,
          view.col_stride, view.conjugate, view.short_ld};
}

}  // namespace

shoal_matrix shoal_col_major(const void* data, shoal_index rows, shoal_index cols, shoal_index ld) {
  return plain(shoal::col_major(data, rows, cols, ld));
}

shoal_matrix shoal_row_major(const void* data, shoal_index rows, shoal_index cols, shoal_index ld) {
  return plain(shoal::row_major(data, rows, cols, ld));
}

shoal_matrix shoal_column(const void* data, shoal_index size, shoal_index stride) {
  return plain(shoal::column(data, size, stride));
}

shoal_batch shoal_single(shoal_type type, shoal_matrix matrix) {
  return {matrix, 0, 1, nullptr, nullptr, 0, type, single_form, 0, 0};
}

shoal_batch shoal_strided(shoal_type type, shoal_matrix first, shoal_index stride,
                          shoal_index count) {
  return {first, stride, count, nullptr, nullptr, 0, type, strided_form, 0, 0};
}

shoal_batch shoal_gathered(shoal_type type, shoal_matrix shape, const void* pointers,
                           shoal_index count) {
  return {shape, 0, count, pointers, nullptr, 0, type, gathered_form, 0, 0};
}

shoal_batch shoal_mixed(shoal_type type, const shoal_matrix* items, shoal_index count) {
  return {{}, 0, count, items, nullptr, 0, type, mixed_form, 0, 0};
}

shoal_batch shoal_transposed(shoal_batch batch) {
  batch.flags ^= transposed_flag;
  return batch;
}

shoal_batch shoal_adjoint(shoal_batch batch) {
  batch.flags ^= transposed_flag | conjugated_flag;
  return batch;
}

shoal_batch shoal_summed(shoal_batch outputs, const shoal_index* targets, shoal_index count) {
  outputs.flags |= summed_flag;
  outputs.targets = targets;
  outputs.target_count = count;
  return outputs;
}

shoal_scalar shoal_real(double value) { return shoal_complex(value, 0); }

shoal_scalar shoal_complex(double re, double im) { return {re, im, nullptr, 1, 0, value_form}; }

shoal_scalar shoal_each(shoal_type type, const void* values, shoal_index count) {
  return {0, 0, values, count, type, each_form};
}

shoal_scalar shoal_indirect(shoal_type type, const void* value) {
  return {0, 0, value, 1, type, indirect_form};
}

shoal_scalar shoal_indirect_each(shoal_type type, const void* values, shoal_index count) {
  return {0, 0, values, count, type, indirect_each_form};
}
