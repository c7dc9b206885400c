// MPICH spins while it waits, so with more ranks than cores each message would cost a time slice.
// Preloaded, this gives the core away whenever UCX has nothing to do.

#include <dlfcn.h>
#include <sched.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
  static auto* const progress =
      reinterpret_cast<unsigned (*)(void*)>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
  const unsigned events = progress(worker);
  if (events == 0) {
    sched_yield();
  }
  return events;
}
