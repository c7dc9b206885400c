#include <shoal/shoal.hpp>

#include <Metal/Metal.hpp>

void add_one(shoal::Queue& queue, float* pointer, MTL::ComputePipelineState* pipeline,
             MTL::Size groups, MTL::Size threads) {
#include "metal/your-own-shaders.cpp"
}
