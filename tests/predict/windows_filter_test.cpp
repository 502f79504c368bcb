#include <gmock/gmock.h>

#include "base/lists.h"
#include "model/library_names.h"
#include "predict/filters.h"

namespace rocmcheck {
namespace {

// HIP lists GPU 2 first.
std::vector<int> shown_on_windows(const Environment& environment) {
  return mapped(apply_windows_filter({GpuIndex(2), GpuIndex(0), GpuIndex(1)}, environment).hip, &GpuIndex::value);
}

TEST(WindowsFilter, TheListIsASetOfHipsOwnNumbers) {
  EXPECT_THAT(shown_on_windows({{kHipFilter, "1,0"}}), testing::ElementsAre(2, 0));
  EXPECT_THAT(shown_on_windows({{kHipFilter, ",02,,2"}}), testing::ElementsAre(1));
}

TEST(WindowsFilter, ABadEntryEndsTheListAndAnEmptyOneHidesAll) {
  EXPECT_THAT(shown_on_windows({{kHipFilter, "1,x,0"}}), testing::ElementsAre(0));
  EXPECT_THAT(shown_on_windows({{kHipFilter, ""}, {kCudaFilter, "0"}}), testing::IsEmpty());
}

TEST(WindowsFilter, CudasVariableCountsAndRocrsDoesNot) {
  EXPECT_THAT(shown_on_windows({{kCudaFilter, "0"}}), testing::ElementsAre(2));
  EXPECT_THAT(shown_on_windows({{kRocrFilter, "0"}}), testing::ElementsAre(2, 0, 1));
}

TEST(DllNames, EachReleasesNameLeadsToItsFamily) {
  const Environment families = {{"amdhip64.dll", "libamdhip64"},
                                {"C:/x/AMDHIP64_7.DLL", "libamdhip64"},
                                {"amd_comgr0713.dll", "libamd_comgr"},
                                {"amd_comgr_3.dll", "libamd_comgr"},
                                {"hiprtc0605.dll", "libhiprtc"},
                                {"hiprtc-builtins0605.dll", "libhiprtc-builtins"},
                                {"libhipblas.dll", "libhipblas"},
                                {"MIOpen.dll", "libMIOpen"},
                                {"c10.dll", "libc10"},
                                {"aotriton_v2.dll", "libaotriton_v2"}};
  for (const auto& [name, family] : families) EXPECT_EQ(library_family(name), family);
}

}  // namespace
}  // namespace rocmcheck
