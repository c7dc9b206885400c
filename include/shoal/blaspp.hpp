#pragma once

// The call shapes of BLAS++'s device API, on Shoal. A program moves by including this header and
// adding `namespace blas = shoal::blaspp;`.
#include <shoal/blaspp/batch.hpp>
#include <shoal/blaspp/batch_check.hpp>
#include <shoal/blaspp/level1.hpp>
#include <shoal/blaspp/level2.hpp>
#include <shoal/blaspp/level3.hpp>
#include <shoal/blaspp/memory.hpp>
#include <shoal/blaspp/queue.hpp>
#include <shoal/blaspp/types.hpp>
