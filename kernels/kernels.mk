# The kernels are compiled once for each target, group and arithmetic: see kernels/backend.h.
KERNEL_OPTIMIZE := -O3 -g1
KERNEL_CFLAGS := $(KERNEL_OPTIMIZE) -ffp-contract=fast -fno-math-errno -fno-trapping-math
SIMD := portable $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>&1)),avx2 avx512)
FLAGS_avx2 := -mavx2 -mfma
FLAGS_avx512 := $(FLAGS_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512
variant_flags = -DVARIANT=$(1) -DNC=$(if $(findstring su2,$(1)),2,3) \
    -DSINGLE=$(if $(findstring single,$(1)),1,0) $(FLAGS_$(firstword $(subst _, ,$(1))))
variants = $(foreach target,$(1),$(foreach group,su3 su2,sites.$(target)_$(group) \
    stencils.$(target)_$(group)_double stencils.$(target)_$(group)_single))

KERNELS := $(addprefix cpu/,$(call variants,$(SIMD)))
ifeq ($(NVCC),)
SOURCES += kernels/cuda/absent.c
else
CUDA_HOME := $(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. TOP=//p')
CUDA_VERSION := $(shell $(NVCC) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')
NEWEST_ARCH := $(lastword $(CUDA_ARCHS))
COMPILE_CUDA = $(NVCC) -I. $(NVCCFLAGS) -MMD -MP \
    $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
    -gencode arch=compute_$(NEWEST_ARCH),code=compute_$(NEWEST_ARCH) \
    -Xcompiler -fPIC,-Wall,-Wextra,-Wconversion,-fno-exceptions,-fno-threadsafe-statics
KERNELS := $(addprefix cuda/,$(call variants,cuda) backend) $(KERNELS)
LIBS += $(addprefix -L,$(wildcard $(CUDA_HOME)/lib64 $(CUDA_HOME)/lib)) -lcudart_static -ldl -lrt
endif

define kernel_rules
$(BUILD)/obj/kernels/cpu/$(1).%.o: kernels/cpu/$(1).c $(BUILD)/flags
	@mkdir -p $$(@D)
	$$(call show,CC) $$(COMPILE) $$(KERNEL_CFLAGS) $$(call variant_flags,$$*) -c $$< -o $$@

$(BUILD)/obj/kernels/cuda/$(1).%.o: kernels/cuda/$(1).cu $(BUILD)/flags
	@mkdir -p $$(@D)
	$$(call show,NVCC) $$(COMPILE_CUDA) $$(call variant_flags,$$*) -c $$< -o $$@
endef
$(foreach launcher,sites stencils,$(eval $(call kernel_rules,$(launcher))))

$(BUILD)/obj/kernels/cuda/backend.o: kernels/cuda/backend.cu $(BUILD)/flags
	@mkdir -p $(@D)
	$(call show,NVCC) $(COMPILE_CUDA) \
	    -DCUDA_BUILD='"$(CUDA_VERSION) for $(CUDA_ARCHS:%=sm_%) and newer"' -c $< -o $@
