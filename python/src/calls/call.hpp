#pragma once

#include "calls/job.hpp"

#include <complex>
#include <list>
#include <span>

namespace shoal::python {

bool is_list(nb::handle object);
/// A snapshot, since another thread or a `__dlpack__` could change the list.
nb::tuple arrays_in(nb::handle object);

/// What an array of one dimension stands for.
enum class Vector {
  refused,
  row,
  column,
  column_or_number,  ///< An array of no dimension is then a 1x1 matrix.
};

/// One of several results.
struct Wanted {
  Layout layout;
  DType dtype;
};

/// One call of a routine: it makes stacks of the arguments, matches their batches, and makes the
/// result.
class Call {
 public:
  /// The size of the result's item; nothing if the two do not fit.
  using Rule = std::function<std::optional<Size>(const Size&, const Size&)>;

  Call(std::string_view routine, nb::handle queue) : job_(routine, queue) {}

  /// From now on what is no matrix, or is not square, is a `LinAlgError`, as in `numpy.linalg`.
  void refuse_shapes_as_numpy() { as_numpy_ = true; }

  [[nodiscard]] Job& job() { return job_; }
  [[nodiscard]] SourceLocation where() const { return job_.where(); }
  [[nodiscard]] Subject subject(std::string_view name, Index item = -1) const {
    return {job_.routine(), name, item};
  }

  /// An array or a list of them. The result will be of the last one's kind.
  Stack input(std::string_view name, nb::handle object, Vector vector = Vector::refused);
  /// An `int32` array. One that the call writes is taken last, and comes back contiguous.
  Tensor integers(Subject subject, nb::handle object, bool writes);
  /// After the inputs. `real` refuses an imaginary part even beside complex arrays.
  [[nodiscard]] std::complex<double> scalar(std::string_view name, nb::handle object,
                                            bool real = false) const;

  void require_square(const Stack& stack) const;
  /// Broadcasts two batches. `demand` says in an error what `rule` asks for.
  [[nodiscard]] Layout match(const Stack& a, const Stack& b, const Rule& rule,
                             std::string_view demand) const;
  /// The batch that all of them broadcast to.
  [[nodiscard]] Shape common_batch(std::span<const Stack> stacks) const;
  /// Raises `ValueError` if `list` holds vectors that NumPy would take for the rows of a matrix.
  void refuse_rows(const Stack& list, const Stack& other,
                   const std::function<bool()>& fit_as_matrices) const;

  /// Checks `out`, or makes an array of the inputs' kind if that is None.
  Stack result(nb::handle out, const Layout& layout);
  /// The same for a routine that gives a tuple. With `single`, the one result stands for itself.
  std::vector<Stack> results(nb::handle out, std::span<const Wanted> wanted, bool single = false);
  /// A new array of the inputs' kind, beside the result.
  std::pair<Tensor, nb::object> another_result(DType dtype, const Shape& shape);
  /// Packed, item after item.
  Stack scratch(const Layout& layout, MemoryKind kind = MemoryKind::device);
  Stack scratch(const Layout& layout, DType dtype);
  /// Whether a failure that the data causes can still leave the user's `out` untouched.
  [[nodiscard]] bool guards_out() const { return job_.waits() && !outs_.empty(); }
  /// If so, runs the steps so far and their check.
  void settle() {
    if (guards_out()) {
      job_.run();
    }
  }

  /// Whether writing the user's `out` might change it.
  [[nodiscard]] bool overlaps_out(const Stack& other) const;
  /// The same, but an `out` that is this very input does not count.
  [[nodiscard]] bool clashes_with_out(const Stack& input) const;
  /// The input, or a copy of it if `out` might overwrite it.
  Stack apart(const Stack& input);
  /// The input, or a copy of it in that type.
  Stack as_type(const Stack& input, DType dtype);
  /// Gives `target` the input's values, unless it is the input.
  void assign(const Stack& input, const Stack& target);

  /// Runs the job, and returns the result.
  nb::object finish();

 private:
  using Arrays = std::vector<Tensor>;

  Tensor take(nb::handle object, const Subject& subject);
  [[noreturn]] void refuse_shape(const Subject& subject, const std::string& complaint) const;
  Arrays take_out(std::string_view name, nb::handle out, const Wanted& wanted);
  std::pair<Arrays, nb::object> make_result(const Wanted& wanted);
  Arrays allocate(const Wanted& wanted, MemoryKind kind);
  /// Where to note the arrays of an argument.
  Arrays& taken_as(std::string_view argument);
  [[nodiscard]] nb::object foreign_allocator() const;
  [[nodiscard]] nb::object present(const Tensor& tensor) const;
  [[nodiscard]] DType dtype() const { return first_ ? first_->second : DType::float64; }

  Job job_;
  std::optional<std::pair<Subject, DType>> first_;
  nb::object model_ = nb::none();
  std::vector<std::pair<std::string_view, Arrays>> taken_;  // the user's arrays, by argument
  std::vector<std::pair<Tensor, Tensor>> last_copies_;
  std::vector<Stack> outs_;  // the user's
  std::list<std::string> out_names_;
  bool as_numpy_ = false;
  nb::object result_;
};

/// Raises `ValueError` if one of the arrays overlaps itself or another.
void refuse_collision(Subject subject, std::span<const Tensor> arrays, bool listed = false);

/// The position of a word among an option's values. BLAS's letter for one serves too, in either
/// case: that is its first.
int choose(const Subject& subject, nb::handle word, std::initializer_list<const char*> values);

inline Side side_of(const Call& call, nb::handle word) {
  return static_cast<Side>(choose(call.subject("side"), word, {"left", "right"}));
}
inline Uplo uplo_of(const Call& call, nb::handle word) {
  return static_cast<Uplo>(choose(call.subject("uplo"), word, {"lower", "upper"}));
}
inline Diag diag_of(const Call& call, nb::handle word) {
  return static_cast<Diag>(choose(call.subject("diag"), word, {"non_unit", "unit"}));
}
inline Op op_of(const Call& call, nb::handle word, std::string_view name = "trans") {
  return static_cast<Op>(choose(call.subject(name), word, {"N", "T", "C"}));
}

/// The layout of `b`, for a square `a` that stands on one side of it.
Layout beside_square(const Call& call, const Stack& a, const Stack& b, Side side = Side::left);

}  // namespace shoal::python
