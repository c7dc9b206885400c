#pragma once

// All of Shoal's core API.
#include <shoal/allocator.hpp>
#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/buffer.hpp>
#include <shoal/context.hpp>
#include <shoal/device.hpp>
#include <shoal/device_guard.hpp>
#include <shoal/device_id.hpp>
#include <shoal/device_info.hpp>
#include <shoal/error.hpp>
#include <shoal/event.hpp>
#include <shoal/index.hpp>
#include <shoal/level3.hpp>
#include <shoal/matrix.hpp>
#include <shoal/memory_kind.hpp>
#include <shoal/memory_resource.hpp>
#include <shoal/observer.hpp>
#include <shoal/operation.hpp>
#include <shoal/plan.hpp>
#include <shoal/pool.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>
#include <shoal/version.hpp>
