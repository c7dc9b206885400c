// Machine code for gemm, symm, hemm and the rank updates. It is the register tile of
// multiply-inl.hpp, with tiles that are cut to the item.

#include "cpu/code/x86/stager.hpp"

#include <algorithm>

namespace shoal::cpu {
namespace {

class ProductWriter {
  using Constant = Assembler::Constant;

 public:
  explicit ProductWriter(Assembler& as)
      : as_(as),
        parts_(math::is_complex(as.mode.style.type) ? 2 : 1),
        m_(as.shape.m),
        n_(as.shape.n),
        k_(as.shape.inputs.k),
        c_(factor(as.c, as.shape.c)),
        region_(as.shape.c_structure == math::Structure::general ? Region::full : Region::lower) {
    const auto& [k, a, b] = as.shape.inputs;
    if (as.mode.extra == KernelMode::Extra::products) {
      products_.push_back({factor(zeroed_cursor(), a), factor(zeroed_cursor(), b)});
      lists_ = {as.a.reg, as.b.reg};
    } else {
      products_.push_back({factor(as.a, a), factor(as.b, b)});
    }
    if (as.mode.style.mirrored) {
      products_.push_back({factor(as.b, a), factor(as.a, b)});
    }
    Stager stager(as);
    if (const math::Structure structure = as.shape.a_structure;
        structure != math::Structure::general) {
      products_[0].a = stager.expand(products_[0].a, m_, structure == math::Structure::hermitian);
    }
    if (m_ > 1 ? c_.down != as.size : c_.across == as.size && products_[0].b.across == as.size) {
      turn();
    }
    for (Product& product : products_) {
      if (m_ > 1 && product.a.down != as.size) {
        product.a = stager.transpose(product.a, m_, k_);
      }
    }
    separate_cursors();
  }

  void write() {
    const std::vector<Band> bands = as_.bands(m_, region_ == Region::lower);
    const bool unrolled = region_ != Region::full || instructions(Panel(bands), n_) <= short_code;
    as_.for_each_panel(bands, best_height(std::ssize(bands)), unrolled,
                       {{products_[0].a.cursor, as_.size}, {c_.cursor, as_.size}},
                       [&](Panel panel) { write_panel(panel); });
  }

 private:
  struct Product {
    Factor a;
    Factor b;
  };

  /// The sums of one band of a column of C.
  struct Sum {
    Index band;  // in its panel
    Index col;
    int reg;  // a complex one has the next too
  };

  /// Up to this many multiply-adds are written out. More would gain nothing on a uniform batch, and
  /// the kernels of a mixed one would be slower to fetch than to run.
  static constexpr Index short_code = 32;

  [[nodiscard]] Factor factor(Cursor& cursor, const math::Layout& layout) const {
    return {&cursor, 0, layout.row_stride * as_.size, layout.col_stride * as_.size,
            layout.conjugate};
  }

  Cursor& zeroed_cursor() {
    Cursor& cursor = as_.new_cursor();
    as_.x86.xor_(cursor.reg.cvt32(), cursor.reg.cvt32());
    return cursor;
  }

  void turn() {
    std::swap(m_, n_);
    c_ = c_.transposed();
    region_ = transposed(region_);
    std::swap(lists_[0], lists_[1]);
    for (auto& [a, b] : products_) {
      a = std::exchange(b, a.transposed()).transposed();
    }
  }

  // Loops move each factor's cursor in a way of its own, and the scalars in the room stay put.
  void separate_cursors() {
    std::vector<const Cursor*> taken{&as_.room};
    for (Product& product : products_) {
      for (Factor* own : {&product.a, &product.b}) {
        if (std::ranges::count(taken, own->cursor) > 0) {
          own->cursor = &as_.copy_of(*own->cursor);
        }
        taken.push_back(own->cursor);
      }
    }
    if (as_.mode.extra == KernelMode::Extra::products) {
      listed_ = {&as_.new_cursor(), &as_.new_cursor()};
    }
  }

  [[nodiscard]] Index instructions(Panel panel, Index cols) const {
    return std::ssize(panel) * cols * (parts_ * k_ * std::ssize(products_) + 3);
  }

  // Beside its sums, a tile holds its vectors of A or its numbers of B, and one of the others.
  [[nodiscard]] bool fits(Index sums, Index vectors, Index cols) const {
    return sums * parts_ + std::min(vectors, cols * parts_) + 1 <= as_.registers;
  }

  [[nodiscard]] Index widest(Index vectors) const {
    Index cols = 0;
    while (cols < n_ && fits(vectors * (cols + 1), vectors, cols + 1)) {
      ++cols;
    }
    return cols;
  }

  // Two multiply-adds and two loads go in a cycle, and it takes eight sums to hide the latency.
  [[nodiscard]] Index best_height(Index bands) const {
    const auto cost = [&](Index height) {
      const EvenSplit panels(bands, height);
      Index total = 0;
      for (Index panel = 0; panel < panels.pieces; ++panel) {
        const Index vectors = panels.length(panel);
        const EvenSplit tiles(n_, widest(vectors));
        for (Index tile = 0; tile < tiles.pieces; ++tile) {
          const Index numbers = tiles.length(tile) * parts_;
          const Index loads = vectors + numbers;
          total += 4 * std::max({vectors * numbers, loads, std::min<Index>(k_, 8)}) + loads;
        }
      }
      return total;
    };
    Index best = 1;
    for (Index height = 2; height <= bands && widest(height) > 0; ++height) {
      best = cost(height) <= cost(best) ? height : best;
    }
    // A staircase needs room for all its vectors of A.
    return region_ == Region::full ? best : std::min<Index>(best, as_.wide ? 4 : 3);
  }

  void write_panel(Panel panel) {
    const Index top = panel.front().start;
    const Index bottom = panel.back().end();
    if (region_ != Region::upper) {
      write_rectangle(panel, {0, region_ == Region::full ? n_ : top});
    }
    for (Index col = top, end = top; region_ != Region::full && col < bottom; col = end) {
      while (end < bottom && fits(std::ssize(sums_of(panel, {col, end + 1 - col})),
                                  std::ssize(panel), end + 1 - col)) {
        ++end;
      }
      write_tile(panel, {col, end - col});
    }
    if (region_ == Region::upper) {
      write_rectangle(panel, {bottom, n_ - bottom});
    }
  }

  void write_rectangle(Panel panel, const Band& cols) {
    if (cols.count == 0) {
      return;
    }
    const EvenSplit split(cols.count, widest(std::ssize(panel)));
    const auto tiles = [&](Index first, Index count, Index width) {
      Assembler::Steps steps{{c_.cursor, width * c_.across}};
      for (const Product& product : products_) {
        steps.push_back({product.b.cursor, width * product.b.across});
      }
      as_.repeat(count, instructions(panel, count * width) <= short_code, steps,
                 [&](Index turn) { write_tile(panel, {first + turn * width, width}); });
    };
    tiles(cols.start, split.longer, split.size + 1);
    tiles(cols.start + split.start(split.longer), split.pieces - split.longer, split.size);
  }

  // The rows of a band that are in the region, in a column.
  [[nodiscard]] Band inside(const Band& band, Index col) const {
    const Index begin = region_ == Region::lower ? std::max(band.start, col) : band.start;
    const Index end = region_ == Region::upper ? std::min(band.end(), col + 1) : band.end();
    return {begin, end - begin};
  }

  [[nodiscard]] std::vector<Sum> sums_of(Panel panel, const Band& cols) const {
    std::vector<Sum> sums;
    for (Index col = cols.start; col < cols.end(); ++col) {
      for (Index i = 0; i < std::ssize(panel); ++i) {
        if (inside(panel[i], col).count > 0) {
          sums.push_back({i, col, static_cast<int>(std::ssize(sums) * parts_)});
        }
      }
    }
    return sums;
  }

  void write_tile(Panel panel, const Band& cols) {
    const std::vector<Sum> sums = sums_of(panel, cols);
    const int free = static_cast<int>(std::ssize(sums) * parts_);
    Index elements = 0;
    for (const Sum& sum : sums) {
      elements += inside(panel[sum.band], sum.col).count;
    }
    as_.fetch(elements);
    for (int r = 0; r < free; ++r) {
      as_.zero(r);
    }
    const auto add = [&](const Product& product) { accumulate(product, panel, cols, sums, free); };
    if (listed_[0] != nullptr) {
      for_each_listed_product(add);
    } else {
      std::ranges::for_each(products_, add);
    }
    // All of C is loaded before any is stored, so that no load waits for a store.
    for (const Sum& sum : sums) {
      settle(sum, panel[sum.band], free);
    }
    for (const Sum& sum : sums) {
      const Band& band = panel[sum.band];
      const Band own = inside(band, sum.col);
      as_.store(sum.reg, c_.at(band.start, sum.col), (own.start - band.start) * as_.size,
                (own.end() - band.start) * as_.size, free);
    }
  }

  // The factors' own cursors then hold the tile's distance from the start of each matrix.
  template <class Add>
  void for_each_listed_product(const Add& add) {
    using Xbyak::util::qword;
    const Xbyak::Reg64 index = as_.take_register();
    Xbyak::Label next;
    as_.x86.xor_(index.cvt32(), index.cvt32());
    as_.x86.L(next);
    Product product = products_[0];
    for (const std::size_t i : {0, 1}) {
      Cursor*& cursor = (i == 0 ? product.a : product.b).cursor;
      as_.x86.mov(listed_[i]->reg, qword[lists_[i] + index * 8]);
      as_.x86.add(listed_[i]->reg, cursor->reg);
      listed_[i]->moved = cursor->moved;
      cursor = listed_[i];
    }
    add(product);
    as_.x86.inc(index);
    as_.x86.cmp(index, qword[as_.extra]);
    as_.x86.jb(next);
    as_.give_back(index);
  }

  void accumulate(const Product& product, Panel panel, const Band& cols,
                  const std::vector<Sum>& sums, int free) {
    const auto step = [&](Index p) { add_step(product, panel, cols, sums, free, p); };
    // The last column of A may be the only one that has to be loaded with care.
    const Index looped = panel.back().count < as_.slots ? k_ - 1 : k_;
    const Index together = free > 8 && k_ < 32 ? 1 : 2;
    const Index turns = free * k_ <= short_code ? 0 : looped / together;
    as_.repeat(turns, false,
               {{product.a.cursor, together * product.a.across},
                {product.b.cursor, together * product.b.down}},
               [&](Index /*turn*/) {
                 for (Index p = 0; p < together; ++p) {
                   step(p);
                 }
               });
    for (Index p = turns * together; p < k_; ++p) {
      step(p);
    }
  }

  // Column p of A, times row p of B.
  void add_step(const Product& product, Panel panel, const Band& cols, const std::vector<Sum>& sums,
                int free, Index p) {
    const Factor& a = product.a;
    const auto bytes = [&](Index band) { return panel[band].count * as_.size; };
    const auto load = [&](int r, Index i) {
      const Index below = (m_ - panel[i].start) * as_.size;
      const bool runs_on = a.across == m_ * as_.size && p + 1 < k_ && m_ > 1;
      as_.load(r, a.at(panel[i].start, p), bytes(i),
               a.is_staged ? 64 : below + (runs_on ? a.across : 0));
    };
    const auto number = [&](Index col, Index part) {
      return product.b.at(p, col) + part * as_.size / 2;
    };
    const auto [lowest, highest] = std::ranges::minmax(sums, {}, &Sum::band);
    const Index most_bytes =
        std::max(bytes(lowest.band), bytes(std::min(lowest.band + 1, highest.band)));
    const Index numbers = cols.count * parts_;
    if (std::ssize(panel) > numbers) {
      const int vector = free + static_cast<int>(numbers);
      for (Index i = 0; i < numbers; ++i) {
        as_.broadcast(free + static_cast<int>(i), number(cols.start + i / parts_, i % parts_),
                      most_bytes);
      }
      for (Index band = lowest.band; band <= highest.band; ++band) {
        load(vector, band);
        for (const Sum& sum : sums) {
          for (int part = 0; part < parts_ && sum.band == band; ++part) {
            const int held = free + static_cast<int>((sum.col - cols.start) * parts_) + part;
            as_.multiply_add(sum.reg + part, vector, Assembler::vector(held, bytes(band)),
                             bytes(band));
          }
        }
      }
      return;
    }
    const auto held = [&](Index band) { return free + static_cast<int>(band); };
    const int spare = held(std::ssize(panel));
    for (Index band = lowest.band; band <= highest.band; ++band) {
      load(held(band), band);
    }
    for (auto first = sums.begin(), last = first; first != sums.end(); first = last) {
      last = std::find_if(first, sums.end(), [&](const Sum& sum) { return sum.col != first->col; });
      for (int part = 0; part < parts_; ++part) {
        if (last - first == 1) {
          as_.multiply_add_number(first->reg + part, held(first->band), number(first->col, part),
                                  bytes(first->band), spare);
          continue;
        }
        as_.broadcast(spare, number(first->col, part), most_bytes);
        for (const Sum& sum : std::span(first, last)) {
          as_.multiply_add(sum.reg + part, held(sum.band),
                           Assembler::vector(spare, bytes(sum.band)), bytes(sum.band));
        }
      }
    }
  }

  // Makes alpha A B + beta C of a sum. A factor of 1 or -1 rounds nothing.
  void settle(const Sum& sum, const Band& band, int spare) {
    const Index bytes = band.count * as_.size;
    if (parts_ == 2) {
      const bool conjugate_a = products_[0].a.conjugate;
      const bool conjugate_b = products_[0].b.conjugate;
      if (conjugate_a) {
        as_.multiply(sum.reg, as_.constant(Constant::negate_imaginary), bytes);
      }
      as_.swap_parts(sum.reg + 1, sum.reg + 1, bytes);
      const Constant signs = conjugate_a == conjugate_b
                                 ? (conjugate_b ? Constant::negate_both : Constant::negate_real)
                                 : (conjugate_b ? Constant::negate_imaginary : Constant::ones);
      as_.multiply_add(sum.reg, sum.reg + 1, as_.constant(signs), bytes);
    }
    as_.scale_by_alpha(sum.reg, bytes, spare);
    add_old_value(sum, band, spare);
    if (as_.shape.c_structure == math::Structure::hermitian && sum.col >= band.start &&
        sum.col < band.end()) {
      const Index end = (sum.col - band.start + 1) * as_.size;
      as_.zero(spare);
      as_.blend(sum.reg, spare, end - as_.size / 2, end, bytes);
    }
  }

  void add_old_value(const Sum& sum, const Band& band, int spare) {
    const Index bytes = band.count * as_.size;
    const Location old = c_.at(band.start, sum.col);
    const Scale beta = as_.mode.beta;
    if (beta == Scale::zero) {
      return;
    }
    if (beta == Scale::one && bytes >= 16 && std::has_single_bit(static_cast<unsigned>(bytes))) {
      as_.add(sum.reg, Assembler::at(old), bytes);
      return;
    }
    as_.load(spare, old, bytes, (m_ - band.start) * as_.size);
    if (beta == Scale::one) {
      as_.add(sum.reg, Assembler::vector(spare, bytes), bytes);
      return;
    }
    as_.multiply_add(sum.reg, spare, Assembler::at({as_.room, offsetof(KernelScalars, beta_real)}),
                     bytes);
    if (beta == Scale::complex) {
      as_.swap_parts(spare, spare, bytes);
      as_.multiply_add(sum.reg, spare,
                       Assembler::at({as_.room, offsetof(KernelScalars, beta_imaginary)}), bytes);
    }
  }

  Assembler& as_;
  const Index parts_;
  Index m_;
  Index n_;
  const Index k_;
  Factor c_;
  Region region_;
  std::vector<Product> products_;
  // For a sum of listed products: the lists of A and of B, and the cursors of the present product.
  std::array<Xbyak::Reg64, 2> lists_;
  std::array<Cursor*, 2> listed_{};
};

}  // namespace

void write_product(Assembler& as) { ProductWriter(as).write(); }

}  // namespace shoal::cpu
