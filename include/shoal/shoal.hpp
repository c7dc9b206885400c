#pragma once

// All of Shoal's core API.
#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/buffer.hpp>
#include <shoal/device.hpp>
#include <shoal/device_id.hpp>
#include <shoal/device_info.hpp>
#include <shoal/error.hpp>
#include <shoal/event.hpp>
#include <shoal/index.hpp>
#include <shoal/level3.hpp>
#include <shoal/matrix.hpp>
#include <shoal/memory.hpp>
#include <shoal/plan.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>
#include <shoal/version.hpp>
