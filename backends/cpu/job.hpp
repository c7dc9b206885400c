#pragma once

#include "cpu/isa.hpp"
#include "cpu/schedule.hpp"
#include "device/interface.hpp"
#include "ops/fused/pointwise.hpp"
#include "ops/operation.hpp"

#include <array>
#include <memory>
#include <string>

namespace shoal::cpu {

/// An operation with its kernels chosen and its schedule made. It refers to the operation, and may
/// run any number of times, at once too. Its bits do not depend on the number of workers.
class Job : public backend::Interface {
 public:
  virtual void run(backend::Workers& workers) const = 0;
  /// For people to read.
  [[nodiscard]] virtual std::string kernel_name() const = 0;
};

/// Holds the job of one operation within itself, so that a call which runs once allocates nothing.
class Prepared final : public backend::Interface {
 public:
  Prepared(const ops::Operation& operation, Isa isa, bool of_plan = false);
  template <class Op>
  Prepared(const Op& op, Isa isa) {  // NOLINT(*-member-init): the job is made in the room
    prepare(op, isa, *this);
  }
  ~Prepared() override { std::destroy_at(job_); }

  const Job* operator->() const { return job_; }

  bool repeats = false;  ///< Whether the job is a plan's, and so worth more preparation.

  template <class Kind, class... Arguments>
  void make(const Arguments&... arguments) {
    static_assert(sizeof(Kind) <= sizeof room_ && alignof(Kind) <= alignof(Job*));
    job_ = std::construct_at(reinterpret_cast<Kind*>(room_.data()), arguments...);
  }

 private:
  Job* job_ = nullptr;
  std::array<std::byte, 192> room_;
};

// Each has `prepared` make the job of one kind of operation, and is defined beside that job.
void prepare(const ops::Copy& op, Isa isa, Prepared& prepared);
void prepare(const ops::Fill& op, Isa isa, Prepared& prepared);
void prepare(const ops::Custom& op, Isa isa, Prepared& prepared);
void prepare(const ops::Level3& op, Isa isa, Prepared& prepared);
void prepare(const ops::Level3List& op, Isa isa, Prepared& prepared);
void prepare(const ops::Level1& op, Isa isa, Prepared& prepared);
void prepare(const ops::Lapack& op, Isa isa, Prepared& prepared);
void prepare(const ops::Decomposition& op, Isa isa, Prepared& prepared);
void prepare(const ops::FillViews& op, Isa isa, Prepared& prepared);
void prepare(const ops::Accumulate& op, Isa isa, Prepared& prepared);
void prepare(const ops::Fused& op, Isa isa, Prepared& prepared);
void prepare(const ops::Pointwise& op, Isa isa, Prepared& prepared);

}  // namespace shoal::cpu
