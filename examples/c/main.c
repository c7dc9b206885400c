/* Solves a thousand small systems with one call, on the best device. */

#include <shoal/shoal.h>

#include <stdio.h>
#include <stdlib.h>

enum { n = 4, count = 1000 };

static void check(shoal_status status) {
  if (status != SHOAL_SUCCESS) {
    fprintf(stderr, "%s\n", shoal_last_error());
    exit(EXIT_FAILURE);
  }
}
#define CHECK(call) check(SHOAL_HERE(call))

int main(void) {
  static double x[count][n];
  static int32_t info[count];
  shoal_device device;
  shoal_queue queue;
  void *a, *b, *codes;
  CHECK(shoal_device_open(NULL, &device));
  CHECK(shoal_queue_create(device, SHOAL_ASYNCHRONOUS, &queue));
  CHECK(shoal_allocate(queue, n * sizeof x, SHOAL_MEMORY_DEVICE, &a));
  CHECK(shoal_allocate(queue, sizeof x, SHOAL_MEMORY_DEVICE, &b));
  CHECK(shoal_allocate(queue, sizeof info, SHOAL_MEMORY_DEVICE, &codes));

  shoal_batch A = shoal_strided(SHOAL_DOUBLE, shoal_col_major(a, n, n, n), n * n, count);
  shoal_batch diagonals = shoal_strided(SHOAL_DOUBLE, shoal_column(a, n, n + 1), n * n, count);
  shoal_batch B = shoal_strided(SHOAL_DOUBLE, shoal_column(b, n, 1), n, count);
  CHECK(shoal_fill(queue, shoal_real(1), A));
  CHECK(shoal_fill(queue, shoal_real(5), diagonals));
  CHECK(shoal_fill(queue, shoal_real(24), B));
  CHECK(shoal_solve(queue, A, B, B, codes, count));

  CHECK(shoal_memcpy(queue, x, b, sizeof x));
  CHECK(shoal_memcpy(queue, info, codes, sizeof info));
  CHECK(shoal_free(queue, a));
  CHECK(shoal_free(queue, b));
  CHECK(shoal_free(queue, codes));
  CHECK(shoal_queue_sync(queue)); /* The calls above only queued work. */
  shoal_queue_destroy(queue);
  printf("x = %.3f with info %d on %s\n", x[count - 1][0], (int)info[count - 1],
         shoal_device_id(device));
  return EXIT_SUCCESS;
}
