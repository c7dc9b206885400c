#pragma once

#include <shoal/observer.hpp>

#include <memory>
#include <string>

// The observers that the environment asks for.
namespace shoal::runtime {

/// Reads SHOAL_LOG and SHOAL_TRACE, once; throws `InvalidArgument` if either cannot be obeyed.
void start_diagnostics();

/// Writes a timeline in the Trace Event Format. Throws `InvalidArgument` if the file cannot be.
std::shared_ptr<Observer> make_trace_writer(const std::string& path);

}  // namespace shoal::runtime
