// The least that clang needs to build real GPU code without ROCm's headers.
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, __SIZE_TYPE__, void*);

#ifdef HOSTCALL
// The compiler declares a hostcall buffer for a kernel that reads this place in its hidden arguments.
__attribute__((global)) void KERNEL(long* out) { *out = ((long*)__builtin_amdgcn_implicitarg_ptr())[10]; }
#else
__attribute__((global)) void KERNEL(int* out) { *out = 1; }
#endif
