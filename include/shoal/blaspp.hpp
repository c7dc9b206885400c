#pragma once

// The call shapes of BLAS++, in the namespace `shoal::blaspp`, where they can stand beside the real
// library's. A routine that is given no queue runs on the CPU, and blocks.
#include <shoal/blaspp/batch.hpp>
#include <shoal/blaspp/batch_check.hpp>
#include <shoal/blaspp/level1.hpp>
#include <shoal/blaspp/level2.hpp>
#include <shoal/blaspp/level3.hpp>
#include <shoal/blaspp/memory.hpp>
#include <shoal/blaspp/queue.hpp>
#include <shoal/blaspp/types.hpp>
#include <shoal/context.hpp>
#include <shoal/level1.hpp>
#include <shoal/level3.hpp>
