#include "calls/call.hpp"

#include "calls/collisions.hpp"
#include "calls/overlap.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace shoal::python {
namespace {

Shape array_shape(const Layout& layout, std::size_t i) {
  return layout.sizes[i].shape(layout.listed ? Shape{} : layout.batch);
}

std::string size_text(const Stack& stack, Index i) {
  const Size& size = stack.sample(i);
  return fmt::format("{}{} {} {}x{}", stack.name, stack.listed ? fmt::format("[{}]", i) : "",
                     stack.listed || stack.batch.empty() ? "is" : "has matrices of", size.rows,
                     size.cols);
}

bool is_list_of_rows(const Stack& stack) {
  return stack.listed && !stack.items.empty() &&
         std::ranges::all_of(stack.items, [&](const Item& item) {
           return item.has_rows != item.has_cols && item.rows == stack.items[0].rows &&
                  item.cols == stack.items[0].cols;
         });
}

Size as_one_matrix(const Stack& rows) {
  const Index length = rows.items[0].rows * rows.items[0].cols;
  return rows.flipped ? Size{length, rows.count()} : Size{rows.count(), length};
}

Stack stack_of(std::string_view name, const std::vector<Tensor>& arrays, const Wanted& wanted) {
  const Layout& layout = wanted.layout;
  if (!layout.listed) {
    return Stack::of(name, arrays[0], layout.sizes[0].has_rows, layout.sizes[0].has_cols);
  }
  Stack stack{name, wanted.dtype, true, layout.batch, {}, {}};
  stack.items.reserve(arrays.size());
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    stack.items.push_back(Item::of(arrays[i], layout.sizes[i].has_rows, layout.sizes[i].has_cols));
  }
  return stack;
}

std::string batch_text(const Stack& stack) {
  return stack.listed ? fmt::format("is a list of {}", stack.count())
                      : "has a batch of " + shape_text(stack.batch);
}

// A list has as many items as the whole batch.
std::optional<Shape> batch_of(const Stack& a, const Stack& b) {
  std::optional<Shape> batch = common_shape(a.batch, b.batch);
  return (a.listed && a.batch != batch) || (b.listed && b.batch != batch) ? std::nullopt : batch;
}

[[noreturn]] void refuse_batches(const Subject& subject, const Stack& a, const Stack& b) {
  subject.refuse(PyExc_ValueError, fmt::format("{} and {} {}, which do not broadcast",
                                               batch_text(a), b.name, batch_text(b)));
}

}  // namespace

bool is_list(nb::handle object) {
  return nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object);
}

nb::tuple arrays_in(nb::handle object) {
  return is_list(object) ? nb::tuple(object) : nb::make_tuple(object);
}

void Call::refuse_shape(const Subject& subject, const std::string& complaint) const {
  subject.refuse(as_numpy_ ? lin_alg_error().ptr() : PyExc_ValueError, complaint);
}

Tensor Call::take(nb::handle object, const Subject& subject) {
  Tensor tensor = job_.take(object, subject, false);
  if (tensor.dtype == DType::int32) {
    refuse_dtype(subject, "int32");
  }
  if (!first_) {
    first_ = {subject, tensor.dtype};
  }
  if (const auto& [first, expected] = *first_; tensor.dtype != expected) {
    subject.refuse(PyExc_TypeError, fmt::format("is {}, but {} is {}; {} converts nothing",
                                                traits(tensor.dtype).name, first.name(),
                                                traits(expected).name, subject.routine));
  }
  return tensor;
}

Call::Arrays& Call::taken_as(std::string_view argument) {
  constexpr std::size_t most_arguments = 4;
  if (taken_.empty() || taken_.back().first != argument) {
    taken_.reserve(most_arguments);
    taken_.emplace_back(argument, Arrays{});
  }
  return taken_.back().second;
}

Stack Call::input(std::string_view name, nb::handle object, Vector vector) {
  const bool listed = is_list(object);
  const nb::tuple arrays = arrays_in(object);
  Stack stack{name, dtype(), true, {}, {}, {}};
  Arrays& taken = taken_as(name);
  taken.reserve(arrays.size());
  stack.items.reserve(listed ? arrays.size() : 0);
  for (const nb::handle array : arrays) {
    const Subject where = subject(name, listed ? std::ssize(stack.items) : -1);
    const Tensor& tensor = taken.emplace_back(take(array, where));
    const std::size_t axes = tensor.shape.size();
    const std::size_t fewest = vector == Vector::refused            ? 2
                               : vector == Vector::column_or_number ? 0
                                                                    : 1;
    if (axes < fewest || (listed && axes > 2)) {
      refuse_shape(
          where, fmt::format("has the shape {}, but must be {}a matrix{}", shape_text(tensor.shape),
                             vector == Vector::refused ? "" : "a vector or ",
                             listed ? "" : " or a stack of matrices"));
    }
    const bool has_rows = axes > 1 || (axes == 1 && vector != Vector::row);
    const bool has_cols = axes > 1 || vector == Vector::row;
    model_ = nb::borrow(array);
    if (!listed) {
      return Stack::of(name, tensor, has_rows, has_cols);
    }
    stack.items.push_back(Item::of(tensor, has_rows, has_cols));
  }
  stack.batch = {std::ssize(stack.items)};
  stack.dtype = dtype();
  return stack;
}

Tensor Call::integers(Subject subject, nb::handle object, bool writes) {
  subject.holds = Holds::integers;
  Tensor tensor = job_.take(object, subject, writes);
  if (tensor.dtype != DType::int32) {
    subject.refuse(PyExc_TypeError,
                   fmt::format("is {}, but must be int32", traits(tensor.dtype).name));
  }
  if (!writes) {
    return taken_as(subject.argument).emplace_back(std::move(tensor));
  }
  refuse_collision(subject, {&tensor, 1});
  for (const auto& [argument, arrays] : taken_) {
    if (collides(tensor, arrays)) {
      subject.refuse(PyExc_ValueError, fmt::format("lies within the memory of {}", argument));
    }
  }
  if (tensor.is_contiguous()) {
    return tensor;
  }
  return last_copies_.emplace_back(job_.allocate(DType::int32, tensor.shape), tensor).first;
}

std::complex<double> Call::scalar(std::string_view name, nb::handle object, bool real) const {
  const Py_complex parts = PyComplex_AsCComplex(object.ptr());
  if (PyErr_Occurred() != nullptr) {
    if (const nb::python_error error; !error.matches(PyExc_Exception)) {
      throw nb::python_error(error);
    }
    subject(name).refuse(PyExc_TypeError, fmt::format("is of type {}, but must be one number",
                                                      nb::inst_name(object).c_str()));
  }
  refuse_masked(object, subject(name));
  const std::complex<double> value(parts.real, parts.imag);
  if (value.imag() != 0 && (real || (first_ && !is_complex(dtype())))) {
    subject(name).refuse(PyExc_TypeError, real ? "must be real"
                                               : fmt::format("is complex, but the arrays are {}",
                                                             traits(dtype()).name));
  }
  return value;
}

void Call::require_square(const Stack& stack) const {
  for (Index i = 0; i < std::ssize(stack.items); ++i) {
    if (stack.items[i].rows != stack.items[i].cols) {
      refuse_shape(subject(size_text(stack, i) + ","), "which is not square");
    }
  }
}

// NumPy reads a list of vectors of one length as the rows of a matrix. Beside a single matrix, the
// list is refused whatever its length, so that a program does not work only for some lengths.
void Call::refuse_rows(const Stack& list, const Stack& other,
                       const std::function<bool()>& fit_as_matrices) const {
  if (!is_list_of_rows(list) || (other.listed && !is_list_of_rows(other))) {
    return;
  }
  if ((other.listed || !other.batch.empty()) && !fit_as_matrices()) {
    return;
  }
  subject(list.name).refuse(
      PyExc_ValueError,
      fmt::format(
          "is a list of vectors of one length, which could be the rows of one matrix or a "
          "batch of vectors; pass numpy.stack({0}) for the matrix, or [v[{1}] for v in {0}] "
          "for the batch",
          list.name, list.items[0].has_rows != list.flipped ? ":, None" : "None, :"));
}

Layout Call::match(const Stack& a, const Stack& b, const Rule& rule,
                   std::string_view demand) const {
  const auto whole = [](const Stack& stack) {
    return stack.listed ? as_one_matrix(stack) : Size{stack.items[0]};
  };
  if (a.listed || b.listed) {
    const auto fit = [&] { return rule(whole(a), whole(b)).has_value(); };
    refuse_rows(b, a, fit);
    refuse_rows(a, b, fit);
  }
  const std::optional<Shape> batch = batch_of(a, b);
  if (!batch) {
    refuse_batches(subject(a.name), a, b);
  }
  Layout layout{a.listed || b.listed, *batch, {}};
  for (Index i = 0; i < (layout.listed ? layout.batch[0] : 1); ++i) {
    const std::optional<Size> size = rule(a.sample(i), b.sample(i));
    if (!size) {
      subject(size_text(a, i))
          .refuse(PyExc_ValueError, fmt::format("and {}, but {}", size_text(b, i), demand));
    }
    layout.sizes.push_back(*size);
  }
  return layout;
}

// Shapes that broadcast in pairs also do so all together.
Shape Call::common_batch(std::span<const Stack> stacks) const {
  Shape batch;
  for (const Stack& stack : stacks) {
    for (const Stack& earlier : stacks.first(&stack - stacks.data())) {
      if (!batch_of(earlier, stack)) {
        refuse_batches(subject(earlier.name), earlier, stack);
      }
    }
    batch = common_shape(batch, stack.batch).value_or(Shape{});
  }
  return batch;
}

Call::Arrays Call::take_out(std::string_view name, nb::handle out, const Wanted& wanted) {
  const Layout& layout = wanted.layout;
  const nb::tuple given = arrays_in(out);
  if (is_list(out) != layout.listed) {
    subject(name).refuse(PyExc_TypeError, layout.listed
                                              ? "must be a list, since an input is one"
                                              : "must be an array, since no input is a list");
  }
  if (given.size() != layout.sizes.size()) {
    subject(name).refuse(PyExc_ValueError, fmt::format("is a list of {}, but the result one of {}",
                                                       given.size(), layout.sizes.size()));
  }
  Arrays arrays;
  arrays.reserve(given.size());
  for (const nb::handle array : given) {
    const Subject where = subject(name, layout.listed ? std::ssize(arrays) : -1);
    const Shape expected = array_shape(layout, arrays.size());
    const Tensor& tensor = arrays.emplace_back(job_.take(array, where, true));
    if (tensor.dtype != wanted.dtype) {
      where.refuse(PyExc_TypeError,
                   fmt::format("is {}, but the result is {}; an out is never converted",
                               traits(tensor.dtype).name, traits(wanted.dtype).name));
    }
    if (tensor.shape != expected) {
      where.refuse(PyExc_ValueError, fmt::format("has the shape {}, but the result {}",
                                                 shape_text(tensor.shape), shape_text(expected)));
    }
  }
  return arrays;
}

// The items of a list share one allocation.
Call::Arrays Call::allocate(const Wanted& wanted, MemoryKind kind) {
  const auto& [layout, type] = wanted;
  if (!layout.listed) {
    return {job_.allocate(type, array_shape(layout, 0), kind)};
  }
  Index total = 0;
  for (const Size& size : layout.sizes) {
    total = count_of({total + count_of({size.rows, size.cols})});
  }
  Tensor next = job_.allocate(type, {total}, kind);
  Arrays arrays;
  for (const Size& size : layout.sizes) {
    next.shape = size.shape();
    next.strides = contiguous_strides(next.shape);
    arrays.push_back(next);
    next.data += size.rows * size.cols * traits(type).size;
  }
  return arrays;
}

nb::object Call::foreign_allocator() const {
  if (Py_IS_TYPE(model_.ptr(), ndarray_type()) || nb::isinstance<Tensor>(model_)) {
    return nb::none();
  }
  return nb::module_::import_("shoal._foreign").attr("allocator")(model_);
}

nb::object Call::present(const Tensor& tensor) const {
  return is_host(tensor.device) && !nb::isinstance<Tensor>(model_)
             ? to_numpy(tensor)
             : nb::cast(tensor, nb::rv_policy::copy);
}

std::pair<Call::Arrays, nb::object> Call::make_result(const Wanted& wanted) {
  const Layout& layout = wanted.layout;
  nb::list made;
  const nb::object foreign = foreign_allocator();
  Arrays arrays = foreign.is_none() ? allocate(wanted, MemoryKind::device) : Arrays{};
  for (std::size_t i = 0; i < layout.sizes.size(); ++i) {
    made.append(foreign.is_none()
                    ? present(arrays[i])
                    : foreign(to_tuple(array_shape(layout, i)), traits(wanted.dtype).name));
  }
  const nb::object object = layout.listed ? nb::object(made) : made[0];
  return {foreign.is_none() ? std::move(arrays) : take_out("out", object, wanted), object};
}

Stack Call::result(nb::handle out, const Layout& layout) {
  const Wanted wanted{layout, dtype()};
  return std::move(results(out, {&wanted, 1}, true)[0]);
}

std::vector<Stack> Call::results(nb::handle out, std::span<const Wanted> wanted, bool single) {
  std::vector<Stack> stacks;
  if (out.is_none()) {
    nb::list made;
    for (const Wanted& each : wanted) {
      const auto [arrays, object] = make_result(each);
      stacks.push_back(stack_of("out", arrays, each));
      made.append(object);
    }
    result_ = single ? made[0] : nb::object(nb::tuple(made));
    return stacks;
  }
  const nb::tuple given = single ? nb::make_tuple(out) : arrays_in(out);
  if (!single && (!is_list(out) || given.size() != wanted.size())) {
    subject("out").refuse(
        is_list(out) ? PyExc_ValueError : PyExc_TypeError,
        fmt::format("must be a tuple of {}, with an entry for each result", wanted.size()));
  }
  Arrays all;
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    const std::string_view name =
        single ? std::string_view("out") : out_names_.emplace_back(fmt::format("out[{}]", k));
    const Arrays arrays = take_out(name, given[k], wanted[k]);
    refuse_collision(subject(name), arrays, wanted[k].layout.listed);
    all.insert(all.end(), arrays.begin(), arrays.end());
    if (k > 0 && find_collision(all)) {
      subject(name).refuse(PyExc_ValueError, "overlaps an earlier entry of out");
    }
    outs_.push_back(stack_of("out", arrays, wanted[k]));
  }
  taken_as("out") = std::move(all);
  result_ = single ? nb::borrow(out) : nb::object(given);
  return outs_;
}

std::pair<Tensor, nb::object> Call::another_result(DType dtype, const Shape& shape) {
  if (const nb::object foreign = foreign_allocator(); !foreign.is_none()) {
    const nb::object array = foreign(to_tuple(shape), traits(dtype).name);
    return {job_.take(array, subject("the result"), true), array};
  }
  const Tensor tensor = job_.allocate(dtype, shape);
  return {tensor, present(tensor)};
}

Stack Call::scratch(const Layout& layout, MemoryKind kind) {
  const Wanted wanted{layout, dtype()};
  return stack_of("scratch", allocate(wanted, kind), wanted);
}

Stack Call::scratch(const Layout& layout, DType dtype) {
  const Wanted wanted{layout, dtype};
  return stack_of("scratch", allocate(wanted, MemoryKind::device), wanted);
}

bool Call::overlaps_out(const Stack& other) const {
  return std::ranges::any_of(outs_, [&](const Stack& out) { return may_overlap(other, out); });
}

bool Call::clashes_with_out(const Stack& input) const {
  return std::ranges::any_of(outs_, [&](const Stack& out) {
    return may_overlap(input, out) && (input.dtype != out.dtype || !are_same(input, out));
  });
}

Stack Call::apart(const Stack& input) {
  if (!overlaps_out(input)) {
    return input;
  }
  Stack copy = scratch(input.layout());
  copy.name = input.name;
  job_.copy(input, copy);
  return copy;
}

Stack Call::as_type(const Stack& input, DType dtype) {
  if (input.dtype == dtype) {
    return input;
  }
  Stack copy = scratch(input.layout(), dtype);
  copy.name = input.name;
  job_.convert(input, copy);
  return copy;
}

void Call::assign(const Stack& input, const Stack& target) {
  if (!are_same(input, target)) {
    job_.copy(may_overlap(input, target) ? apart(input) : input, target);
  }
}

nb::object Call::finish() {
  for (const auto& [from, to] : last_copies_) {
    job_.copy(from, to);
  }
  job_.finish();
  return result_;
}

void refuse_collision(Subject subject, std::span<const Tensor> arrays, bool listed) {
  if (const auto items = find_collision(arrays)) {
    const auto [first, second] = *items;
    subject.item = listed ? first : -1;
    subject.refuse(PyExc_ValueError,
                   first == second ? "overlaps itself"
                                   : fmt::format("overlaps {}[{}]", subject.argument, second));
  }
}

int choose(const Subject& subject, nb::handle word, std::initializer_list<const char*> values) {
  const bool is_text = nb::isinstance<nb::str>(word);
  const Py_UCS4 letter =
      is_text && PyUnicode_GetLength(word.ptr()) == 1 ? PyUnicode_ReadChar(word.ptr(), 0) : 0;
  for (int i = 0; is_text && i < std::ssize(values); ++i) {
    const char* const value = values.begin()[i];
    if (PyUnicode_CompareWithASCIIString(word.ptr(), value) == 0 ||
        Py_UNICODE_TOLOWER(letter) == Py_UNICODE_TOLOWER(value[0])) {
      return i;
    }
  }
  subject.refuse(PyExc_ValueError, fmt::format("is {}, but must be one of '{}'",
                                               nb::repr(word).c_str(), fmt::join(values, "', '")));
}

Layout beside_square(const Call& call, const Stack& a, const Stack& b, Side side) {
  call.require_square(a);
  const auto rule = [side](const Size& square, const Size& other) {
    return square.rows == (side == Side::left ? other.rows : other.cols) ? std::optional(other)
                                                                         : std::nullopt;
  };
  return call.match(
      a, b, rule,
      side == Side::left ? "they must have as many rows" : "they must have as many columns");
}

}  // namespace shoal::python
