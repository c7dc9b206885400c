/* Shoal for C99. Link with libshoal-c: `shoal::c` in CMake, and `shoal-c` in pkg-config.
 *
 * Every function that can fail returns a status, and then has written none of its results. The
 * structures, constants and functions here never change; later versions only add to them. */
#ifndef SHOAL_SHOAL_H
#define SHOAL_SHOAL_H

#include <stdbool.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Every size, stride and count. It counts elements, unless its name is `bytes`. */
typedef int64_t shoal_index;

/* ---- Errors ---- */

typedef int shoal_status;
enum {
  SHOAL_SUCCESS = 0,
  SHOAL_INVALID_ARGUMENT = 1, /* The call is wrong on any device. Nothing of it ran. */
  SHOAL_UNAVAILABLE = 2,      /* The device is not on this machine, or cannot be used. */
  SHOAL_UNSUPPORTED = 3,      /* The call is valid, but this device cannot do it. */
  SHOAL_OUT_OF_MEMORY = 4,    /* The device and its queues go on working. */
  SHOAL_DEVICE_ERROR = 5,     /* The device or its driver failed. */
  SHOAL_HAZARD = 6,           /* `sim` found a mistake that a real GPU would punish. */
  SHOAL_OTHER_ERROR = 7       /* Such as the failure of a host function. */
};

/* The message of the calling thread's latest failure, or "". It lasts until the next one. */
const char* shoal_last_error(void);

/* Makes the call with its file and line, which traces and the reports of `sim` then give. */
#define SHOAL_HERE(call) (shoal_locate_next_call(__FILE__, __LINE__), (call))
/* `file` must last as long as the process. */
void shoal_locate_next_call(const char* file, uint32_t line);

/* The version of the library that is loaded, as "major.minor.patch". */
const char* shoal_version(void);

/* ---- Devices ---- */

/* It lives as long as the process, and any thread may use it. Equal devices are equal handles. */
typedef struct shoal_device_s* shoal_device;

/* `name` is such as "cpu", "cuda:1" or "sim". NULL stands for the device that SHOAL_DEVICE names,
 * or else the strongest. */
shoal_status shoal_device_open(const char* name, shoal_device* device);
/* Gives the first `capacity` of the usable devices, and the number of all. */
shoal_status shoal_device_list(shoal_device* devices, shoal_index capacity, shoal_index* count);
/* Such as "cuda:0", and one line for people. They last as long as the process; "" for NULL. */
const char* shoal_device_id(shoal_device device);
const char* shoal_device_description(shoal_device device);
/* Either is -1 if the device does not tell. */
shoal_status shoal_device_memory(shoal_device device, shoal_index* free_bytes,
                                 shoal_index* total_bytes);
/* Whether its kernels may read and write the memory at an address. */
shoal_status shoal_device_can_access(shoal_device device, const void* address, bool* can);
/* Blocks until the work on all its queues has run. Their failures stay with them. */
shoal_status shoal_device_sync(shoal_device device);

/* ---- Queues ---- */

/* An ordered stream of work on one device. One thread at a time uses a queue. A call is done with
 * its arguments when it returns: only the memory that the work touches must stay alive. */
typedef struct shoal_queue_s* shoal_queue;

typedef int shoal_mode;
enum {
  SHOAL_ASYNCHRONOUS = 0, /* Calls return first, and run later, in order. */
  SHOAL_IMMEDIATE = 1,    /* Calls run on the calling thread, before they return. */
  SHOAL_BLOCKING = 2 /* The same, but on the CPU Shoal's threads help, within OpenMP's limits. */
};

shoal_status shoal_queue_create(shoal_device device, shoal_mode mode, shoal_queue* queue);
/* Over a cudaStream_t or a hipStream_t that you own, and that outlives the queue. */
shoal_status shoal_queue_adopt(shoal_device device, void* stream, shoal_queue* queue);
/* Waits for its work, and logs a failure that nobody saw. NULL is fine. */
void shoal_queue_destroy(shoal_queue queue);
shoal_status shoal_queue_device(shoal_queue queue, shoal_device* device);
/* The current lane's cudaStream_t or hipStream_t, for kernels of your own. */
shoal_status shoal_queue_stream(shoal_queue queue, void** stream);
/* Blocks until all its work has run, and returns the first failure since the last sync. */
shoal_status shoal_queue_sync(shoal_queue queue);
/* Runs `function(data)` on the host in queue order. It must not use this queue. If it does not
 * return 0, the queue fails. */
shoal_status shoal_queue_call(shoal_queue queue, int (*function)(void* data), void* data);
/* Splits the queue into lanes that run side by side, sends later calls to the next lane, and orders
 * later work after all lanes. None of the three blocks. */
shoal_status shoal_queue_fork(shoal_queue queue, shoal_index lanes);
shoal_status shoal_queue_revolve(shoal_queue queue);
shoal_status shoal_queue_join(shoal_queue queue);

/* ---- Events ---- */

/* A point in a queue's order. Any thread may use it, and it may outlive its queue. */
typedef struct shoal_event_s* shoal_event;

shoal_status shoal_event_record(shoal_queue queue, shoal_event* event);
/* Orders the queue's later work after an event of any device, without blocking. */
shoal_status shoal_queue_wait(shoal_queue queue, shoal_event event);
/* Blocks until the work before it has run, and returns that work's failure. */
shoal_status shoal_event_sync(shoal_event event);
shoal_status shoal_event_ready(shoal_event event, bool* ready);
/* Waits for both. */
shoal_status shoal_event_elapsed(shoal_event from, shoal_event to, double* seconds);
/* NULL is fine. */
void shoal_event_destroy(shoal_event event);

/* ---- Memory ---- */

typedef int shoal_memory_kind;
enum {
  SHOAL_MEMORY_DEVICE = 0,       /* Valid in its queue's order, and not for the host to touch. */
  SHOAL_MEMORY_UNIFIED = 1,      /* The host and the device may both touch it. */
  SHOAL_MEMORY_UNIFIED_HOST = 2, /* The same, and attached to the host at first. */
  SHOAL_MEMORY_PINNED = 3        /* Host memory that the device can reach. */
};

/* Not zeroed, and aligned to 256 bytes; NULL for 0 bytes. */
shoal_status shoal_allocate(shoal_queue queue, shoal_index bytes, shoal_memory_kind kind,
                            void** memory);
/* Releases it after the work that is already on the queue, without blocking. NULL is fine. */
shoal_status shoal_free(shoal_queue queue, void* memory);
/* The device whose live allocation holds the address; NULL for any other memory. */
shoal_status shoal_memory_owner(const void* address, shoal_device* device);
/* In queue order, and in any direction. */
shoal_status shoal_memcpy(shoal_queue queue, void* to, const void* from, shoal_index bytes);
shoal_status shoal_memset(shoal_queue queue, void* to, int value, shoal_index bytes);

/* ---- Plans ---- */

/* Calls that were checked and prepared once. It may be destroyed while it runs. */
typedef struct shoal_plan_s* shoal_plan;

/* The queue's calls between these two go into a plan, and none of them runs. If one of them fails,
 * then so does shoal_plan_end, and there is no plan. */
shoal_status shoal_plan_begin(shoal_queue queue);
shoal_status shoal_plan_end(shoal_queue queue, shoal_plan* plan);
/* For a layer on top of this one, which finds a call wrong by itself: it fails as a call on the
 * queue would, with this message and SHOAL_INVALID_ARGUMENT. */
shoal_status shoal_refuse(shoal_queue queue, const char* message);
shoal_status shoal_queue_is_planning(shoal_queue queue, bool* planning);
/* On the queue that made it. */
shoal_status shoal_plan_run(shoal_queue queue, shoal_plan plan);
/* NULL is fine. */
void shoal_plan_destroy(shoal_plan plan);

/* ---- Views and batches. They own nothing, and the routine that is given one checks it. ---- */

typedef int shoal_type;
enum {
  SHOAL_FLOAT = 1,
  SHOAL_DOUBLE = 2,
  SHOAL_COMPLEX_FLOAT = 3,
  SHOAL_COMPLEX_DOUBLE = 4,
  SHOAL_HALF = 5, /* These two are for copy, convert and fill. */
  SHOAL_BF16 = 6
};

/* Element (i, j) is data[i * row_stride + j * col_stride]. Routines write through `data` of their
 * outputs. */
typedef struct shoal_matrix {
  const void* data;
  shoal_index rows, cols, row_stride, col_stride;
  bool conjugate; /* Whether memory holds the conjugates of the elements. */
  bool short_ld;  /* Set by the next two if `ld` is too small, so that routines refuse the view. */
} shoal_matrix;

shoal_matrix shoal_col_major(const void* data, shoal_index rows, shoal_index cols, shoal_index ld);
shoal_matrix shoal_row_major(const void* data, shoal_index rows, shoal_index cols, shoal_index ld);
/* A vector. `data` is its first element, whatever the stride's sign. */
shoal_matrix shoal_column(const void* data, shoal_index size, shoal_index stride);

/* An operand. Make one with the functions below; its fields are not for programs to set. */
typedef struct shoal_batch {
  shoal_matrix first;
  shoal_index stride, count;
  const void* items;
  const shoal_index* targets;
  shoal_index target_count;
  int32_t type, form, flags, reserved;
} shoal_batch;

/* One matrix. If it is an input and other operands are batches, every item shares it. */
shoal_batch shoal_single(shoal_type type, shoal_matrix matrix);
/* Items of one shape, each `stride` elements after the one before. */
shoal_batch shoal_strided(shoal_type type, shoal_matrix first, shoal_index stride,
                          shoal_index count);
/* Items of one shape, at the addresses in a host array, such as a `double**`. */
shoal_batch shoal_gathered(shoal_type type, shoal_matrix shape, const void* pointers,
                           shoal_index count);
/* Items of any mix of shapes and layouts, from a host array. */
shoal_batch shoal_mixed(shoal_type type, const shoal_matrix* items, shoal_index count);
/* The same memory, with every item transposed, or transposed and conjugated. */
shoal_batch shoal_transposed(shoal_batch batch);
shoal_batch shoal_adjoint(shoal_batch batch);
/* An output of gemm, gemv or axpy, where item i is added into output targets[i]. */
shoal_batch shoal_summed(shoal_batch outputs, const shoal_index* targets, shoal_index count);

/* `alpha` or `beta`. Make one with the functions below. */
typedef struct shoal_scalar {
  double re, im;
  const void* values;
  shoal_index count;
  int32_t type, form;
} shoal_scalar;

/* One value for all items. It is rounded to the routine's type. */
shoal_scalar shoal_real(double value);
shoal_scalar shoal_complex(double re, double im);
/* In these three, `type` is the routine's own or its real type. The first has a value for each item
 * on the host. The others are read by the device in queue order: one for all, or one for each. */
shoal_scalar shoal_each(shoal_type type, const void* values, shoal_index count);
shoal_scalar shoal_indirect(shoal_type type, const void* value);
shoal_scalar shoal_indirect_each(shoal_type type, const void* values, shoal_index count);

/* The options have the numbers of CBLAS. `uplo` is a triangle of the view as it is passed. */
typedef int shoal_op, shoal_uplo, shoal_diag, shoal_side;
enum { SHOAL_NO_TRANS = 111, SHOAL_TRANS = 112, SHOAL_CONJ_TRANS = 113 };
enum { SHOAL_UPPER = 121, SHOAL_LOWER = 122 };
enum { SHOAL_NON_UNIT = 131, SHOAL_UNIT = 132 };
enum { SHOAL_LEFT = 141, SHOAL_RIGHT = 142 };

/* ---- Routines ----
 *
 * Each is its namesake in C++. It queues its work, or runs nothing if any item is wrong. `results`,
 * `pivots` and `info` are in memory that the device reaches, and come with their lengths. */

/* C = alpha A B + beta C. In gemv, x and y are columns. */
shoal_status shoal_gemm(shoal_queue queue, shoal_scalar alpha, shoal_batch a, shoal_batch b,
                        shoal_scalar beta, shoal_batch c);
shoal_status shoal_gemv(shoal_queue queue, shoal_scalar alpha, shoal_batch a, shoal_batch x,
                        shoal_scalar beta, shoal_batch y);

/* C = alpha A B + beta C, or alpha B A + beta C, for a symmetric or a Hermitian A. */
shoal_status shoal_symm(shoal_queue queue, shoal_side side, shoal_uplo uplo, shoal_scalar alpha,
                        shoal_batch a, shoal_batch b, shoal_scalar beta, shoal_batch c);
shoal_status shoal_hemm(shoal_queue queue, shoal_side side, shoal_uplo uplo, shoal_scalar alpha,
                        shoal_batch a, shoal_batch b, shoal_scalar beta, shoal_batch c);

/* One triangle of C = alpha A A^T + beta C, or of alpha A A^H + beta C with real scalars. */
shoal_status shoal_syrk(shoal_queue queue, shoal_uplo uplo, shoal_scalar alpha, shoal_batch a,
                        shoal_scalar beta, shoal_batch c);
shoal_status shoal_herk(shoal_queue queue, shoal_uplo uplo, shoal_scalar alpha, shoal_batch a,
                        shoal_scalar beta, shoal_batch c);

/* One triangle of C = alpha A B^T + alpha B A^T + beta C, or of its Hermitian form. */
shoal_status shoal_syr2k(shoal_queue queue, shoal_uplo uplo, shoal_scalar alpha, shoal_batch a,
                         shoal_batch b, shoal_scalar beta, shoal_batch c);
shoal_status shoal_her2k(shoal_queue queue, shoal_uplo uplo, shoal_scalar alpha, shoal_batch a,
                         shoal_batch b, shoal_scalar beta, shoal_batch c);

/* B = alpha A B or alpha B A for a triangular A, and the same with its inverse. */
shoal_status shoal_trmm(shoal_queue queue, shoal_side side, shoal_uplo uplo, shoal_diag diag,
                        shoal_scalar alpha, shoal_batch a, shoal_batch b);
shoal_status shoal_trsm(shoal_queue queue, shoal_side side, shoal_uplo uplo, shoal_diag diag,
                        shoal_scalar alpha, shoal_batch a, shoal_batch b);
shoal_status shoal_trsv(shoal_queue queue, shoal_uplo uplo, shoal_diag diag, shoal_scalar alpha,
                        shoal_batch a, shoal_batch x);

/* Y = X, on any two devices. convert goes from one precision to another. */
shoal_status shoal_copy(shoal_queue queue, shoal_batch x, shoal_batch y);
shoal_status shoal_convert(shoal_queue queue, shoal_batch x, shoal_batch y);

/* Sets all of Y, or a triangle of it, whose diagonal SHOAL_UNIT leaves as it is. */
shoal_status shoal_fill(shoal_queue queue, shoal_scalar value, shoal_batch y);
shoal_status shoal_fill_triangle(shoal_queue queue, shoal_uplo uplo, shoal_diag diag,
                                 shoal_scalar value, shoal_batch y);

/* X, Y = Y, X. */
shoal_status shoal_swap(shoal_queue queue, shoal_batch x, shoal_batch y);

/* X = alpha X. */
shoal_status shoal_scal(shoal_queue queue, shoal_scalar alpha, shoal_batch x);

/* Y = alpha X + Y. */
shoal_status shoal_axpy(shoal_queue queue, shoal_scalar alpha, shoal_batch x, shoal_batch y);

/* X, Y = c X + s Y, c Y - conj(s) X, with a real cosine c and the sine s. */
shoal_status shoal_rot(shoal_queue queue, shoal_batch x, shoal_batch y, shoal_scalar cosine,
                       shoal_scalar sine);

/* Each item's sum of conj(X) Y, or of X Y. */
shoal_status shoal_dot(shoal_queue queue, shoal_batch x, shoal_batch y, void* results,
                       shoal_index results_size);
shoal_status shoal_dotu(shoal_queue queue, shoal_batch x, shoal_batch y, void* results,
                        shoal_index results_size);

/* Each item's Euclidean norm, or sum of |re| + |im|. The results are of the real type. */
shoal_status shoal_nrm2(shoal_queue queue, shoal_batch x, void* results, shoal_index results_size);
shoal_status shoal_asum(shoal_queue queue, shoal_batch x, void* results, shoal_index results_size);

/* The position, i + j * rows from 0, of each item's first largest |re| + |im|. */
shoal_status shoal_iamax(shoal_queue queue, shoal_batch x, shoal_index* results,
                         shoal_index results_size);

/* Divides element by element, where 0 / 0 is 0. */
shoal_status shoal_divide(shoal_queue queue, shoal_type type, const void* numerators,
                          const void* denominators, void* results, shoal_index size);

/* Cholesky in place, then B = A^-1 B or X = A^-1 from its factor. The last two take a NULL `info`.
 */
shoal_status shoal_potrf(shoal_queue queue, shoal_uplo uplo, shoal_batch a, int32_t* info,
                         shoal_index info_size);
shoal_status shoal_potrs(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch b,
                         int32_t* info, shoal_index info_size);
shoal_status shoal_potri(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch x,
                         int32_t* info, shoal_index info_size);

/* LU in place, then B = op(A)^-1 B or X = A^-1 from its factors. The last two take a NULL `info`.
 * Each item has min(rows, cols) pivots, which count from 0. */
shoal_status shoal_getrf(shoal_queue queue, shoal_batch a, int32_t* pivots, shoal_index pivots_size,
                         int32_t* info, shoal_index info_size);
shoal_status shoal_getrs(shoal_queue queue, shoal_op op, shoal_batch a, const int32_t* pivots,
                         shoal_index pivots_size, shoal_batch b, int32_t* info,
                         shoal_index info_size);
shoal_status shoal_getri(shoal_queue queue, shoal_batch a, const int32_t* pivots,
                         shoal_index pivots_size, shoal_batch x, int32_t* info,
                         shoal_index info_size);

/* Applies each item's `steps` row swaps: first to last with SHOAL_NO_TRANS, else last to first.
 * SHOAL_ALL_ROWS gives an item as many as it has rows. */
enum { SHOAL_ALL_ROWS = -1 };
shoal_status shoal_laswp(shoal_queue queue, shoal_op op, shoal_index steps, const int32_t* pivots,
                         shoal_index pivots_size, shoal_batch b);

/* X = A^-1 B by LU or by Cholesky, and X = A^-1. They keep A and B. */
shoal_status shoal_solve(shoal_queue queue, shoal_batch a, shoal_batch b, shoal_batch x,
                         int32_t* info, shoal_index info_size);
shoal_status shoal_solve_positive(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch b,
                                  shoal_batch x, int32_t* info, shoal_index info_size);
shoal_status shoal_inverse(shoal_queue queue, shoal_batch a, shoal_batch x, int32_t* info,
                           shoal_index info_size);

/* Each item's determinant, or its sign and the logarithm of its modulus, which is real. */
shoal_status shoal_determinant(shoal_queue queue, shoal_batch a, void* results,
                               shoal_index results_size);
shoal_status shoal_slogdet(shoal_queue queue, shoal_batch a, void* signs, void* logs,
                           shoal_index size);

/* A = V diag(W) V^H for a Hermitian A, where W is a real column in ascending order. */
shoal_status shoal_eigh(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch w,
                        shoal_batch v, int32_t* info, shoal_index info_size);
shoal_status shoal_eigvalsh(shoal_queue queue, shoal_uplo uplo, shoal_batch a, shoal_batch w,
                            int32_t* info, shoal_index info_size);

/* A = U diag(S) Vh, where S is a real column in descending order. */
shoal_status shoal_svd(shoal_queue queue, shoal_batch a, shoal_batch u, shoal_batch s,
                       shoal_batch vh, int32_t* info, shoal_index info_size);
shoal_status shoal_svdvals(shoal_queue queue, shoal_batch a, shoal_batch s, int32_t* info,
                           shoal_index info_size);

/* A = Q R. */
shoal_status shoal_qr(shoal_queue queue, shoal_batch a, shoal_batch q, shoal_batch r);

/* The shortest X that minimises |A X - B|. */
shoal_status shoal_lstsq(shoal_queue queue, shoal_batch a, shoal_batch b, shoal_batch x,
                         int32_t* info, shoal_index info_size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
