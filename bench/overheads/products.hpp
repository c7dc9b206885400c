#pragma once

#include <shoal/shoal.hpp>

namespace shoal::bench {

/// `count` products C = A B of order n, whose operands lie item after item.
struct Products {
  Products(Queue& queue, Index order, Index items)
      : n(order), count(items), a(queue, n * n * count), b(queue, a.size()), c(queue, a.size()) {
    queue.fill(a.data(), a.size(), 0.5);
    queue.fill(b.data(), b.size(), 3);
    queue.fill(c.data(), c.size(), -1);
    queue.sync();
  }

  void one(Queue& queue, Index i = 0) { gemm(queue, 1, item(a, i), item(b, i), 0, item(c, i)); }
  void all(Queue& queue) { gemm(queue, 1, batch(a), batch(b), 0, batch(c)); }

  /// Throws unless the last item has been computed.
  void verify(Queue& queue) {
    double last = 0;
    queue.copy(c.data() + c.size() - 1, &last, 1);
    queue.sync();
    if (last != 1.5 * static_cast<double>(n)) {
      throw Error("the product is wrong");
    }
  }

  Matrix<double> item(Buffer<double>& x, Index i) const {
    return col_major(x.data() + i * n * n, n, n);
  }
  Strided<double> batch(Buffer<double>& x) const { return strided(item(x, 0), n * n, count); }

  Index n;
  Index count;
  Buffer<double> a;
  Buffer<double> b;
  Buffer<double> c;
};

}  // namespace shoal::bench
