/*
 * Creates one Vulkan pipeline, so that the driver compiles its shaders. Nothing is drawn. The arguments are any of
 *
 *    stage BIT ENTRY FILE    binding SET BINDING TYPE COUNT    attribute LOCATION FORMAT    colour LOCATION FORMAT
 *    topology TOPOLOGY
 *
 * with Vulkan's numbers. Half a graphics pipeline is made as a library, so that linking removes none of its varyings.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) require((call) == VK_SUCCESS, #call " failed")

enum { MAX_STAGES = 5, MAX_SETS = 32, MAX_BINDINGS = 256, MAX_ATTRIBUTES = 32, MAX_COLOURS = 8 };

static VkDevice device;
static uint32_t push_constant_size;
static VkBool32 has_libraries;

static VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
static VkDescriptorSetLayoutBinding bindings[MAX_SETS][MAX_BINDINGS];
static VkVertexInputAttributeDescription attributes[MAX_ATTRIBUTES];
static VkFormat colours[MAX_COLOURS];
static uint32_t stage_count, set_count, binding_counts[MAX_SETS], attribute_count, colour_count;
static VkShaderStageFlags stage_bits;
static VkPrimitiveTopology topology;

static void require(int holds, const char *problem)
{
   if (holds)
      return;
   fprintf(stderr, "vulkan-runner: error: %s\n", problem);
   exit(2);
}

static VkBool32 has_extension(VkPhysicalDevice gpu, const char *name)
{
   static VkExtensionProperties extensions[1024];
   uint32_t count = 1024;
   vkEnumerateDeviceExtensionProperties(gpu, NULL, &count, extensions);
   while (count--)
      if (!strcmp(extensions[count].extensionName, name))
         return VK_TRUE;
   return VK_FALSE;
}

/* With every core feature that the driver has, but for robustness, which few applications ask for. */
static void create_device(void)
{
   VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
   VkInstanceCreateInfo instance_info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
   VkInstance instance;
   CHECK(vkCreateInstance(&instance_info, NULL, &instance));
   VkPhysicalDevice gpu;
   uint32_t count = 1;
   require(vkEnumeratePhysicalDevices(instance, &count, &gpu) >= 0 && count == 1, "the driver found no device");

   VkPhysicalDeviceProperties properties;
   vkGetPhysicalDeviceProperties(gpu, &properties);
   require(properties.apiVersion >= VK_API_VERSION_1_3, "the driver does not have Vulkan 1.3");
   push_constant_size = properties.limits.maxPushConstantsSize;
   const char *extensions[] = {"VK_EXT_graphics_pipeline_library", "VK_KHR_pipeline_library"};
   has_libraries = has_extension(gpu, extensions[0]);

   VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
      TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT)};
   VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                           .pNext = has_libraries ? &libraries : NULL};
   VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &v13};
   VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &v12};
   VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v11};
   vkGetPhysicalDeviceFeatures2(gpu, &features);
   features.features.robustBufferAccess = v13.robustImageAccess = VK_FALSE;

   float priority = 1;
   VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &priority};
   VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                              .pNext = &features,
                              .queueCreateInfoCount = 1,
                              .pQueueCreateInfos = &queue,
                              .enabledExtensionCount = has_libraries ? 2 : 0,
                              .ppEnabledExtensionNames = extensions};
   CHECK(vkCreateDevice(gpu, &info, NULL, &device));
}

static void add_stage(VkShaderStageFlagBits bit, const char *entry, const char *path)
{
   FILE *file = fopen(path, "rb");
   require(file && !fseek(file, 0, SEEK_END), "a module cannot be read");
   size_t size = ftell(file);
   uint32_t *code = malloc(size);
   rewind(file);
   require(code && fread(code, 1, size, file) == size, "a module cannot be read");
   fclose(file);

   VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size, .pCode = code};
   VkShaderModule module;
   CHECK(vkCreateShaderModule(device, &info, NULL, &module));
   free(code);
   require(stage_count < MAX_STAGES, "too many stages");
   stages[stage_count++] = (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = bit,
                                                             .module = module, .pName = entry};
   stage_bits |= bit;
}

static void add_binding(uint32_t set, uint32_t binding, VkDescriptorType type, uint32_t count)
{
   require(set < MAX_SETS && binding_counts[set] < MAX_BINDINGS, "too many sets or bindings");
   VkShaderStageFlags users =
      type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_ALL;
   bindings[set][binding_counts[set]++] = (VkDescriptorSetLayoutBinding){binding, type, count, users, NULL};
   if (set >= set_count)
      set_count = set + 1;
}

static void add_attribute(uint32_t location, VkFormat format)
{
   require(location < MAX_ATTRIBUTES && attribute_count < MAX_ATTRIBUTES, "too many attributes");
   attributes[attribute_count++] = (VkVertexInputAttributeDescription){location, 0, format, 16 * location};
}

static void add_colour(uint32_t location, VkFormat format)
{
   require(location < MAX_COLOURS, "too many colours");
   colours[location] = format;
   if (location >= colour_count)
      colour_count = location + 1;
}

static void read_arguments(char **word, char **end)
{
#define TAKES(name, operands) (!strcmp(*word, name) && end - word > (length = operands))
   for (int length = 0; word < end; word += 1 + length) {
      if (TAKES("stage", 3))
         add_stage(atoi(word[1]), word[2], word[3]);
      else if (TAKES("binding", 4))
         add_binding(atoi(word[1]), atoi(word[2]), atoi(word[3]), atoi(word[4]));
      else if (TAKES("attribute", 2))
         add_attribute(atoi(word[1]), atoi(word[2]));
      else if (TAKES("colour", 2))
         add_colour(atoi(word[1]), atoi(word[2]));
      else if (TAKES("topology", 1))
         topology = atoi(word[1]);
      else
         require(0, "an argument is unknown or incomplete");
   }
   require(stage_count > 0, "there is no stage");
}

static VkPipelineLayout create_layout(void)
{
   VkDescriptorSetLayout sets[MAX_SETS];
   for (uint32_t i = 0; i < set_count; i++) {
      VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                              .bindingCount = binding_counts[i], .pBindings = bindings[i]};
      CHECK(vkCreateDescriptorSetLayout(device, &info, NULL, &sets[i]));
   }
   VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, push_constant_size};
   VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = set_count,
                                      .pSetLayouts = sets, .pushConstantRangeCount = 1, .pPushConstantRanges = &range};
   VkPipelineLayout layout;
   CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
   return layout;
}

static void create_compute_pipeline(VkPipelineLayout layout)
{
   VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = stages[0], .layout = layout};
   VkPipeline pipeline;
   CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
}

/* The parts that the stages make up, or none if they make a whole pipeline. */
static VkGraphicsPipelineLibraryFlagsEXT library_parts(void)
{
   VkShaderStageFlags tessellation =
      VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
   require(!(stage_bits & tessellation) || (stage_bits & tessellation) == tessellation,
           "tessellation needs both of its stages");
   if (stage_bits == VK_SHADER_STAGE_FRAGMENT_BIT) {
      require(has_libraries, "without pipeline libraries, a fragment shader needs a vertex shader of the same name");
      return VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
             VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
   }
   require(stage_bits & VK_SHADER_STAGE_VERTEX_BIT, "these stages need a vertex shader of the same name");
   if ((stage_bits & VK_SHADER_STAGE_FRAGMENT_BIT) || !has_libraries)
      return 0;
   return VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
          VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
}

static void create_graphics_pipeline(VkPipelineLayout layout)
{
   VkVertexInputBindingDescription buffer = {0, 16 * MAX_ATTRIBUTES, VK_VERTEX_INPUT_RATE_VERTEX};
   VkPipelineVertexInputStateCreateInfo input = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
                                                 .vertexBindingDescriptionCount = 1,
                                                 .pVertexBindingDescriptions = &buffer,
                                                 .vertexAttributeDescriptionCount = attribute_count,
                                                 .pVertexAttributeDescriptions = attributes};
   VkPipelineInputAssemblyStateCreateInfo assembly = {TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                      .topology = topology};
   VkPipelineTessellationStateCreateInfo patches = {TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
                                                    .patchControlPoints = 4};
   VkPipelineViewportStateCreateInfo viewport = {TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
                                                 .scissorCount = 1};
   VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
   VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
   VkPipelineDepthStencilStateCreateInfo depth = {TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
                                                  .depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE,
                                                  .depthCompareOp = VK_COMPARE_OP_LESS};
   VkPipelineColorBlendAttachmentState attachments[MAX_COLOURS] = {{0}};
   for (uint32_t i = 0; i < colour_count; i++)
      attachments[i].colorWriteMask = 0xf;
   VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                .attachmentCount = colour_count, .pAttachments = attachments};
   VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
   VkPipelineDynamicStateCreateInfo dynamic = {TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .dynamicStateCount = 2,
                                               .pDynamicStates = states};
   VkGraphicsPipelineLibraryCreateInfoEXT library = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                     .flags = library_parts()};
   VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                              .pNext = library.flags ? &library : NULL,
                                              .colorAttachmentCount = colour_count,
                                              .pColorAttachmentFormats = colours,
                                              .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT};
   VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                        .pNext = &rendering,
                                        .flags = library.flags ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0,
                                        .stageCount = stage_count,
                                        .pStages = stages,
                                        .pVertexInputState = &input,
                                        .pInputAssemblyState = &assembly,
                                        .pTessellationState = &patches,
                                        .pViewportState = &viewport,
                                        .pRasterizationState = &raster,
                                        .pMultisampleState = &samples,
                                        .pDepthStencilState = &depth,
                                        .pColorBlendState = &blend,
                                        .pDynamicState = &dynamic,
                                        .layout = layout};
   VkPipeline pipeline;
   CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
}

int main(int argc, char **argv)
{
   create_device();
   read_arguments(argv + 1, argv + argc);
   if (stage_bits == VK_SHADER_STAGE_COMPUTE_BIT)
      create_compute_pipeline(create_layout());
   else
      create_graphics_pipeline(create_layout());
   return 0;
}
