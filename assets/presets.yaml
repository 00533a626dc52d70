# How to build each driver and run it without a GPU. docs/git.md explains the keys.
# Where a range touches the paths of two presets equally, the earlier one is chosen.
format: 1

# For every preset: no optimisation, since the build takes longer than the shaders; assertions, since NIR_DEBUG needs them.
meson:
  buildtype: plain
  b_ndebug: false
  libdir: lib
  wrap_mode: nofallback
  platforms: []
  gallium-drivers: []
  vulkan-drivers: []
  video-codecs: []
  gallium-va: false
  glx: disabled
  llvm: false

runners:
  gl:
    meson: { egl: true, glvnd: true, gbm: true }
    libraries: [libglvnd, libdrm, expat, zlib]
  vulkan:
    meson: { opengl: false, egl: false, glvnd: false, gbm: false }
    libraries: [libdrm, expat, zlib]
  spirv2dxil:
    meson: { opengl: false, egl: false, glvnd: false, gbm: false, spirv-to-dxil: true }
    libraries: [zlib]

presets:
  softpipe:
    runner: gl
    paths: [src/gallium/drivers/softpipe]
    meson: { gallium-drivers: [softpipe|swrast], gbm: false }
    # Drawing takes longer than compiling.
    env: { GALLIUM_DRIVER: softpipe, LIBGL_ALWAYS_SOFTWARE: "1", SOFTPIPE_DEBUG: no_rast }
    last_dumps: { NIR_DEBUG: tgsi }

  radv:
    runner: vulkan
    paths: [src/amd, src/vulkan/runtime, src/compiler/spirv]
    meson: { vulkan-drivers: [amd], amd-use-llvm: false }
    libraries: [libdrm_amdgpu, libelf]
    shim: amdgpu
    needs: [src/amd/drm-shim/amdgpu_noop_drm_shim.c]
    last_dumps: { RADV_DEBUG: "nir,vs,tcs,tes,gs,task,mesh,ps,cs" }
    chips: &amdgpu
      variable: AMDGPU_GPU_ID
      values: [navi21, pitcairn, bonaire, polaris10, vega10, navi10, navi31, gfx1201]

  radeonsi:
    runner: gl
    paths: [src/gallium/drivers/radeonsi, src/amd/common, src/amd/compiler]
    meson: { gallium-drivers: [radeonsi], amd-use-llvm: false }
    meson_without: { amd-use-llvm: { llvm: true } }
    libraries: [libdrm_amdgpu, libdrm_radeon, libelf]
    shim: amdgpu
    needs: [src/amd/drm-shim/amdgpu_noop_drm_shim.c]
    env: { MESA_LOADER_DRIVER_OVERRIDE: radeonsi }
    last_dumps: { AMD_DEBUG: "nir,vs,tcs,tes,gs,ps,cs" }
    chips: *amdgpu

  iris:
    runner: gl
    paths: [src/gallium/drivers/iris, src/intel/compiler, src/intel/shaders]
    # The shim is one of Intel's tools. LLVM compiles the driver's own OpenCL C, where it has any.
    meson:
      gallium-drivers: [iris]
      tools: [drm-shim, intel]
      llvm: auto
      draw-use-llvm: false
      intel-rt: false
      intel-elk: false
    libraries: [libclc, LLVMSPIRVLib, SPIRV-Tools]
    shim: intel
    env: { MESA_LOADER_DRIVER_OVERRIDE: iris }
    last_dumps: { INTEL_DEBUG: "vs,tcs,tes,gs,fs,cs" }
    chips: { variable: INTEL_STUB_GPU_PLATFORM, values: [tgl, skl, icl, dg2, mtl, lnl] }

  panfrost:
    runner: gl
    paths:
      [
        src/gallium/drivers/panfrost,
        src/panfrost/compiler,
        src/panfrost/bifrost,
        src/panfrost/midgard,
        src/panfrost/util,
        src/panfrost/lib,
      ]
    meson: { gallium-drivers: [panfrost], llvm: auto, draw-use-llvm: false }
    libraries: [libclc, LLVMSPIRVLib, SPIRV-Tools]
    shim: panfrost
    env: { MESA_LOADER_DRIVER_OVERRIDE: panfrost, PAN_MESA_DEBUG: gl3 }
    last_dumps: { BIFROST_MESA_DEBUG: shaders }
    chips: { variable: PAN_GPU_ID, values: { g52: "7212", g57: "9093", g610: a867 } }

  dxil:
    runner: spirv2dxil
    paths: [src/microsoft/compiler, src/microsoft/spirv_to_dxil]
    last_dumps: { DXIL_DEBUG: verbose }
    chips: { variable: NIRVET_SHADER_MODEL, values: { sm6.2: "", sm6.6: "6", sm6.8: "8" } }

  r600:
    runner: gl
    paths: [src/gallium/drivers/r600]
    meson: { gallium-drivers: [r600] }
    libraries: [libdrm_radeon]
    shim: radeon
    env: { MESA_LOADER_DRIVER_OVERRIDE: r600 }
    chips: { variable: RADEON_GPU_ID, values: { cayman: CAYMAN, cypress: CYPRESS, rv770: RV770 } }

  nouveau:
    runner: gl
    paths: [src/gallium/drivers/nouveau, src/nouveau/codegen]
    meson: { gallium-drivers: [nouveau] }
    shim: nouveau
    env: { MESA_LOADER_DRIVER_OVERRIDE: nouveau }
    chips: { variable: NOUVEAU_CHIPSET, values: { gm204: "124", gk110: f0, gp104: "134" } }
