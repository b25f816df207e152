// Holds back the registration of device code until cudart is loaded. Not for direct use.
//
// Each function stands for the one of cudart's that nvcc calls before main, with plain pointers in
// place of NVIDIA's types. The handles are cuload's own.
#pragma once

#include <cstddef>
#include <cuload/detail/binding.hpp>

namespace cuload::detail {

void** register_binary(const Binding& runtime, void* image) noexcept;
void register_binary_end(void** handle) noexcept;
void unregister_binary(void** handle) noexcept;

void register_function(void** handle, const char* host, char* device, const char* name,
                       int thread_limit, void* thread, void* block, void* block_size,
                       void* grid_size, int* warp_size) noexcept;
void register_variable(void** handle, char* host, char* device, const char* name, int external,
                       std::size_t size, int constant, int global) noexcept;
void register_managed_variable(void** handle, void** host, char* device, const char* name,
                               int external, std::size_t size, int constant, int global) noexcept;
void register_texture(void** handle, const void* host, const void** device, const char* name,
                      int dimensions, int normalized, int external) noexcept;
void register_surface(void** handle, const void* host, const void** device, const char* name,
                      int dimensions, int external) noexcept;

/// cudart's handle for one of cuload's; null while cudart does not know the binary.
void** runtime_handle(void** handle) noexcept;

}  // namespace cuload::detail
