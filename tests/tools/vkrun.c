// Runs compute modules on a CPU Vulkan driver (lavapipe), one after another, until its input ends.
//
// The entry point "main" gets two storage buffers of 1024 words, at set 0, bindings 0 and 1, and
// one workgroup. A request on standard input is, in native 32-bit words: the module's length, the
// number of runs, the way to bind, the module, and for each run the contents of both buffers. Each
// run is answered on standard output with the contents afterwards.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <vulkan/vulkan.h>

enum { WORDS = 1024, BINDINGS = 2, BYTES = WORDS * 4 };

// As `Bindings` in lavapipe.rs.
typedef enum { SEPARATE, SAME_BUFFER, ARRAY, UNIFORM_ARRAY, WAYS } Way;

typedef struct {
  VkDevice device;
  void *words;
  VkDescriptorSet set;
  VkPipelineLayout layout;
} Runner;

static void fail(const char *what) {
  fprintf(stderr, "vkrun: %s\n", what);
  exit(2);
}
#define VK(call) ((call) < VK_SUCCESS ? fail(#call " failed") : (void)0)

static VkPhysicalDevice cpu_device(void) {
  VkApplicationInfo app = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app};
  VkInstance instance;
  VK(vkCreateInstance(&info, NULL, &instance));
  VkPhysicalDevice all[16];
  uint32_t count = 16;
  VK(vkEnumeratePhysicalDevices(instance, &count, all));
  for (uint32_t i = 0; i < count; i++) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(all[i], &properties);
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) return all[i];
  }
  fail("no CPU Vulkan driver");
  return NULL;
}

static VkDevice open_with_all_features(VkPhysicalDevice physical) {
  VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
  VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  float priority = 1;
  VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                   .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                             .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
  VkDevice device;
  VK(vkCreateDevice(physical, &info, NULL, &device));
  return device;
}

static VkBuffer map_buffer(Runner *runner) {
  VkDevice device = runner->device;
  VkBufferCreateInfo buffer_info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = BYTES * BINDINGS,
                                    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
  VkBuffer buffer;
  VK(vkCreateBuffer(device, &buffer_info, NULL, &buffer));
  // The CPU driver has one memory type, host-visible and coherent.
  VkMemoryAllocateInfo memory_info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = BYTES * BINDINGS};
  VkDeviceMemory memory;
  VK(vkAllocateMemory(device, &memory_info, NULL, &memory));
  VK(vkBindBufferMemory(device, buffer, memory, 0));
  VK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &runner->words));
  return buffer;
}

static void bind_buffer(Runner *runner, VkBuffer buffer, Way way) {
  VkDevice device = runner->device;
  const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorType first = way == UNIFORM_ARRAY ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : storage;
  const uint32_t elements = way == ARRAY || way == UNIFORM_ARRAY ? 2 : 1;
  VkDescriptorSetLayoutBinding bindings[BINDINGS] = {{0, first, elements, VK_SHADER_STAGE_COMPUTE_BIT},
                                                     {1, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
  VkDescriptorSetLayoutCreateInfo set_layout_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                     .bindingCount = BINDINGS, .pBindings = bindings};
  VkDescriptorSetLayout set_layout;
  VK(vkCreateDescriptorSetLayout(device, &set_layout_info, NULL, &set_layout));
  VkDescriptorPoolSize pool_sizes[BINDINGS] = {{first, elements}, {storage, 1}};
  VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                          .poolSizeCount = BINDINGS, .pPoolSizes = pool_sizes};
  VkDescriptorPool pool;
  VK(vkCreateDescriptorPool(device, &pool_info, NULL, &pool));
  VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
                                          .descriptorSetCount = 1, .pSetLayouts = &set_layout};
  VK(vkAllocateDescriptorSets(device, &set_info, &runner->set));
  for (uint32_t i = 0; i < BINDINGS; i++) {
    VkDescriptorBufferInfo ranges[2] = {{buffer, way == SAME_BUFFER ? 0 : i * BYTES, BYTES}, {buffer, 256, 1024}};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = runner->set, .dstBinding = i,
                                  .descriptorCount = bindings[i].descriptorCount,
                                  .descriptorType = bindings[i].descriptorType, .pBufferInfo = ranges};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
  }

  VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                            .pSetLayouts = &set_layout};
  VK(vkCreatePipelineLayout(device, &layout_info, NULL, &runner->layout));
}

static void receive(void *words, size_t count) {
  if (fread(words, 4, count, stdin) != count) fail("the request is cut short");
}

static VkPipeline receive_pipeline(const Runner *runner, size_t length) {
  uint32_t *code = malloc(length * 4);
  receive(code, length);
  VkShaderModuleCreateInfo module_info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = length * 4,
                                          .pCode = code};
  VkShaderModule module;
  VK(vkCreateShaderModule(runner->device, &module_info, NULL, &module));
  VkComputePipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = runner->layout,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module, .pName = "main"}};
  VkPipeline pipeline;
  VK(vkCreateComputePipelines(runner->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  vkDestroyShaderModule(runner->device, module, NULL);
  free(code);
  return pipeline;
}

static VkCommandBuffer record_dispatch(const Runner *runner, VkCommandPool pool, VkPipeline pipeline) {
  VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                      .commandBufferCount = 1};
  VkCommandBuffer commands;
  VK(vkAllocateCommandBuffers(runner->device, &info, &commands));
  VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  VK(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, runner->layout, 0, 1, &runner->set, 0, NULL);
  vkCmdDispatch(commands, 1, 1, 1);
  VK(vkEndCommandBuffer(commands));
  return commands;
}

static void serve(const Runner *runner, uint32_t length, uint32_t runs) {
  VkPipeline pipeline = receive_pipeline(runner, length);
  VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandPool pool;
  VK(vkCreateCommandPool(runner->device, &pool_info, NULL, &pool));
  VkCommandBuffer commands = record_dispatch(runner, pool, pipeline);
  VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  VkQueue queue;
  vkGetDeviceQueue(runner->device, 0, 0, &queue);
  for (uint32_t run = 0; run < runs; run++) {
    receive(runner->words, WORDS * BINDINGS);
    VK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(queue));
    fwrite(runner->words, BYTES, BINDINGS, stdout);
    fflush(stdout);
  }
  vkDestroyCommandPool(runner->device, pool, NULL);
  vkDestroyPipeline(runner->device, pipeline, NULL);
}

int main(void) {
  Runner unbound = {open_with_all_features(cpu_device())}, runners[WAYS];
  VkBuffer buffer = map_buffer(&unbound);
  for (Way way = 0; way < WAYS; way++) {
    runners[way] = unbound;
    bind_buffer(&runners[way], buffer, way);
  }
  uint32_t header[3];
  while (fread(header, sizeof header, 1, stdin) == 1) {
    // A miscompiled loop may never end. Processor time does not depend on the machine's load.
    struct itimerval limit = {.it_value.tv_sec = 3 + header[0] / 1000};
    setitimer(ITIMER_PROF, &limit, NULL);
    serve(&runners[header[2]], header[0], header[1]);
  }
  return 0;
}
