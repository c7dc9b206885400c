#pragma once

#include <shoal/context.hpp>

#include <atomic>
#include <functional>
#include <vector>

// A test double of the Metal plugin's driver. Each command buffer runs on a thread of its own, so
// only the event orders them. It says nothing about Metal itself.

class MTL::Device {};

class MTL::Buffer {
 public:
  char* contents = nullptr;
  shoal::Index length = 0;
};

class MTL::ComputeCommandEncoder {
 public:
  MTL::CommandBuffer* commands = nullptr;
};

class MTL::CommandBuffer {
 public:
  std::vector<std::function<void()>> passes;  ///< One that throws is a fault on the GPU.
};

class MTL::CommandQueue {
 public:
  MTL::Device* device = nullptr;
  std::atomic<int> committed = 0;
  std::atomic<int> blits = 0;
};
