#pragma once

#include <shoal/detail/mpi_calls.hpp>
#include <shoal/error.hpp>

#include <mpi.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

// NOLINTBEGIN(bugprone-casting-through-void, performance-no-int-to-ptr): MPI's constants are such
// casts
namespace shoal::detail::mpi {

/// It is made anew for each call, so nothing is left to free before `MPI_Finalize`.
class Communicator final : public Transport {
 public:
  explicit Communicator(MPI_Comm comm) : comm_(comm) {
    int started = 0;
    int ended = 0;
    int joins_two_groups = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started == 0 || ended != 0) {
      throw InvalidArgument("shoal::mpi works only between MPI_Init and MPI_Finalize");
    }
    if (comm == MPI_COMM_NULL ||
        (MPI_Comm_test_inter(comm, &joins_two_groups), joins_two_groups != 0)) {
      throw InvalidArgument("shoal::mpi takes neither MPI_COMM_NULL nor an intercommunicator");
    }
    require(MPI_Comm_rank(comm, &rank));
    require(MPI_Comm_size(comm, &size));
    identity = static_cast<int>(MPI_Comm_c2f(comm));
  }

  void allreduce(const void* from, void* to, int count, Number number,
                 Reduction reduction) const override {
    const std::array<MPI_Datatype, 12> types{MPI_INT8_T,   MPI_UINT8_T,  MPI_INT16_T, MPI_UINT16_T,
                                             MPI_INT32_T,  MPI_UINT32_T, MPI_INT64_T, MPI_UINT64_T,
                                             MPI_UINT16_T, MPI_UINT16_T, MPI_FLOAT,   MPI_DOUBLE};
    const auto which = static_cast<std::size_t>(reduction);
    const bool own = needs_own_operation(number, reduction);
    MPI_Op operation = std::array<MPI_Op, 4>{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX}[which];
    if (own) {
      const auto all = functions(std::make_index_sequence<48>{});
      require(MPI_Op_create(all[4 * static_cast<std::size_t>(number) + which], 1, &operation));
    }
    const int status = MPI_Allreduce(or_in_place(from), to, count,
                                     types[static_cast<std::size_t>(number)], operation, comm_);
    if (own) {
      MPI_Op_free(&operation);
    }
    require(status);
  }

  void broadcast(void* data, int bytes, int root) const override {
    require(MPI_Bcast(data, bytes, MPI_BYTE, root, comm_));
  }

  // Equal sizes have faster algorithms.
  void gather(const void* from, void* to, const int* sizes, const int* offsets,
              int root) const override {
    const void* const own = or_in_place(from);
    const int bytes = sizes[rank];
    if (root == nobody) {
      require(are_equal(sizes)
                  ? MPI_Allgather(own, bytes, MPI_BYTE, to, bytes, MPI_BYTE, comm_)
                  : MPI_Allgatherv(own, bytes, MPI_BYTE, to, sizes, offsets, MPI_BYTE, comm_));
    } else {
      require(are_equal(sizes)
                  ? MPI_Gather(own, bytes, MPI_BYTE, to, bytes, MPI_BYTE, root, comm_)
                  : MPI_Gatherv(own, bytes, MPI_BYTE, to, sizes, offsets, MPI_BYTE, root, comm_));
    }
  }

  void scatter(const void* from, void* to, const int* sizes, const int* offsets,
               int root) const override {
    void* const own = to != nullptr ? to : MPI_IN_PLACE;
    const int bytes = sizes[rank];
    require(are_equal(sizes)
                ? MPI_Scatter(from, bytes, MPI_BYTE, own, bytes, MPI_BYTE, root, comm_)
                : MPI_Scatterv(from, sizes, offsets, MPI_BYTE, own, bytes, MPI_BYTE, root, comm_));
  }

  void converse(FunctionRef<Letter&> next_out, FunctionRef<Letter&> next_in) const override {
    Letter out;
    Letter in;
    std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    const auto receive = [&] {
      if (next_in(in); in.peer != nobody) {
        require(MPI_Irecv(in.data, in.bytes, MPI_BYTE,
                          in.peer == anybody ? MPI_ANY_SOURCE : in.peer,
                          in.tag == anybody ? MPI_ANY_TAG : in.tag, comm_, &requests.front()));
      }
    };
    const auto send = [&] {
      if (next_out(out); out.peer != nobody) {
        require(
            MPI_Isend(out.data, out.bytes, MPI_BYTE, out.peer, out.tag, comm_, &requests.back()));
      }
    };
    receive();
    send();
    for (int ended = 0; ended != MPI_UNDEFINED;) {
      MPI_Status status{};
      require(MPI_Waitany(2, requests.data(), &ended, &status));
      if (ended == 0) {
        in.peer = status.MPI_SOURCE;
        in.tag = status.MPI_TAG;
        receive();
      } else if (ended == 1) {
        send();
      }
    }
  }

  void with_node(FunctionRef<const Transport&> use) const override {
    MPI_Comm node = MPI_COMM_NULL;
    require(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node));
    try {
      use(Communicator(node));
    } catch (...) {
      MPI_Comm_free(&node);
      throw;
    }
    MPI_Comm_free(&node);
  }

  [[nodiscard]] int largest_tag() const override {
    int* largest = nullptr;
    int known = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest), &known);
    return known != 0 ? *largest : 32767;
  }

  /// MPIs differ in their numbers for these. Any other negative one stays invalid.
  static int from_rank(int rank) {
    return rank == MPI_PROC_NULL    ? nobody
           : rank == MPI_ANY_SOURCE ? anybody
           : rank < 0               ? std::min(rank, -3)
                                    : rank;
  }
  static int from_tag(int tag) {
    return tag == MPI_ANY_TAG ? anybody : tag < 0 ? std::min(tag, -3) : tag;
  }

 private:
  // MPI returns an error only if the user has asked it to, and else ends the job.
  static void require(int status) {
    if (status != MPI_SUCCESS) {
      std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
      int length = 0;
      MPI_Error_string(status, text.data(), &length);
      throw Error(std::string("MPI failed: ") + text.data());
    }
  }

  // MPI passes an operation no state, so there is one function for each type and reduction.
  template <std::size_t Which>
  // NOLINTNEXTLINE(*-non-const-parameter)
  static void function(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
    combine(static_cast<Number>(Which / 4), static_cast<Reduction>(Which % 4), from, into, *count);
  }

  template <std::size_t... Which>
  static std::array<MPI_User_function*, sizeof...(Which)> functions(
      std::index_sequence<Which...> /*all*/) {
    return {function<Which>...};
  }

  static const void* or_in_place(const void* from) { return from != nullptr ? from : MPI_IN_PLACE; }

  [[nodiscard]] bool are_equal(const int* sizes) const {
    return std::count(sizes, sizes + size, *sizes) == size;
  }

  MPI_Comm comm_;
};

}  // namespace shoal::detail::mpi
// NOLINTEND(bugprone-casting-through-void, performance-no-int-to-ptr)
