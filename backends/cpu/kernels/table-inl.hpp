// Chooses the tile shapes that fit this target's registers, and lists their kernels.

// Outside HWY_BEFORE_NAMESPACE: nothing here may need the target's instructions.
namespace shoal::cpu::HWY_NAMESPACE {

template <class T>
struct Table {
  using Set = KernelSet<T>;
  static constexpr int lanes = full_width<T>;
  static constexpr int parts = detail::is_complex<T> ? 2 : 1;
  static constexpr int multiply_vectors = is_baseline ? 2 : vector_registers == 32 ? 4 : 3;
  // A complex row takes two registers for each vector: itself, and itself times i.
  static constexpr int triangular_vectors = is_baseline              ? 1
                                            : vector_registers == 32 ? 4
                                                                     : 4 - parts;

  // The sums take three quarters of the registers. Tiles narrower than a vector are for the
  // smallest matrices alone, and more than eight columns would run out of address registers.
  static constexpr int max_cols(int width, int vectors) {
    const int most = width < lanes || is_baseline ? 4 : max_tile_cols;
    return std::min(most, vector_registers * 3 / 4 / vectors) / parts;
  }

  template <int Width, int Vectors, int... Col>
  static constexpr typename Set::Tiles list_tiles(std::integer_sequence<int, Col...> /*cols*/) {
    return {sizeof...(Col),
            {&MultiplyTile<T, Width, Vectors, Col + 1>::run...},
            &MultiplyTile<T, Width, Vectors, 1>::run_columns};
  }

  template <int Width, int Vectors>
  static constexpr typename Set::Tiles tiles =
      list_tiles<Width, Vectors>(std::make_integer_sequence<int, max_cols(Width, Vectors)>());

  // A tile is as many of the widest vectors that its rows fill as it takes to cover them.
  template <int Rows>
  static constexpr const typename Set::Tiles* tiles_for_rows() {
    constexpr int width = std::min(lanes, static_cast<int>(std::bit_floor(unsigned{Rows})));
    return &tiles<width, (Rows + width - 1) / width>;
  }

  template <int... Row>
  static constexpr void add_multiply(Set& set, std::integer_sequence<int, Row...> /*rows*/) {
    ((set.tiles_by_rows[Row + 1] = tiles_for_rows<Row + 1>()), ...);
  }

  template <int Rows, int Cols>
  static constexpr void add_lone_shape(Set& set) {
    constexpr int width = std::min(lanes, static_cast<int>(std::bit_floor(unsigned{Rows})));
    constexpr int vectors = (Rows + width - 1) / width;
    if constexpr (!is_baseline && parts * vectors * Cols <= vector_registers * 3 / 4) {
      set.lone[Rows - 1][Cols - 1] = &MultiplyTile<T, width, vectors, Cols>::run_lone;
    }
  }

  template <int... Shape>
  static constexpr void add_lone(Set& set, std::integer_sequence<int, Shape...> /*shapes*/) {
    (add_lone_shape<Shape / lone_tile_size + 1, Shape % lone_tile_size + 1>(set), ...);
  }

  template <bool Solve, int... Shape>
  static constexpr void add_triangular(Set& set, std::integer_sequence<int, Shape...> /*shapes*/) {
    constexpr int rows = triangle_tile_rows;
    ((set.triangular[Solve ? 1 : 0][Shape / rows][Shape % rows] =
          &TriangularTile<T, Solve, Shape / rows + 1, Shape % rows + 1>::run),
     ...);
  }

  // Folding vectors of over 256 bits costs more than their width gains.
  template <int... Size>
  static constexpr void add_row_dots(Set& set, std::integer_sequence<int, Size...> /*sizes*/) {
    constexpr int widest = std::min(lanes, 32 / static_cast<int>(sizeof(T)));
    ((set.row_dots[Size + 2] =
          &RowDots<T, std::min(widest, static_cast<int>(std::bit_floor(Size + 2U)))>::run),
     ...);
  }

  static constexpr Set make() {
    Set set;
    set.lanes = lanes;
    set.masks = has_masks;
    set.multiply_vectors = multiply_vectors;
    set.triangular_vectors = triangular_vectors;
    add_multiply(set, std::make_integer_sequence<int, multiply_vectors * lanes>());
    add_lone(set, std::make_integer_sequence<int, lone_tile_size * lone_tile_size>());
    constexpr auto shapes =
        std::make_integer_sequence<int, triangular_vectors * triangle_tile_rows>();
    add_triangular<false>(set, shapes);
    add_triangular<true>(set, shapes);
    if constexpr (parts == 1) {
      add_row_dots(set, std::make_integer_sequence<int, 7>());
    }
    set.invert = &invert<T>;
    set.copy = &copy<T>;
    set.expand = &expand<T>;
    set.merge = &merge<T>;
    set.lines = {
        &assign_line<T>,     &swap_line<T>,   &scale_line<T>,      &add_line<T>,
        &add_lines<T>,       &rotate_line<T>, &dot_lines<T, 1, 4>, &dot_lines<T, dot_rows, 2>,
        &dot_lines<T, 1, 2>, &sum_sizes<T>,   &sum_squares<T>,     &largest_size<T>};
    return set;
  }
};

template <class T>
inline constexpr KernelSet<T> kernels = Table<T>::make();

}  // namespace shoal::cpu::HWY_NAMESPACE
