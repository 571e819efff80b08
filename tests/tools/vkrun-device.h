// The device, and the resources that every module may use.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

// One allocation holds both buffers, and after them room for a copy of the attachments.
enum { WORDS = 1024, BUFFERS = 2, BYTES = WORDS * 4, ALL_BYTES = BYTES * (BUFFERS + 1) };

// As `Bindings` in lavapipe.rs.
typedef enum { SEPARATE, SAME_BUFFER, ARRAY, UNIFORM_ARRAY, WAYS } Way;

typedef struct {
  VkDevice device;
  VkBuffer buffer;
  uint32_t *words;
} Device;

typedef struct {
  VkDescriptorSet set;
  VkPipelineLayout layout;
  // Of binding 1. It is the push constant.
  VkDeviceAddress address;
} Bindings;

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
  const char *extension = VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME;
  VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR};
  VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &reconvergence};
  VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
  VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  float priority = 1;
  VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                   .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                             .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                             .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension};
  VkDevice device;
  VK(vkCreateDevice(physical, &info, NULL, &device));
  return device;
}

// The CPU driver has one memory type, host-visible and coherent.
static VkDeviceMemory allocate(VkDevice device, VkDeviceSize size) {
  VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                     .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, .allocationSize = size};
  VkDeviceMemory memory;
  VK(vkAllocateMemory(device, &info, NULL, &memory));
  return memory;
}

static Device open_device(void) {
  Device own = {open_with_all_features(cpu_device())};
  VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = ALL_BYTES,
                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VK(vkCreateBuffer(own.device, &info, NULL, &own.buffer));
  VkDeviceMemory memory = allocate(own.device, ALL_BYTES);
  VK(vkBindBufferMemory(own.device, own.buffer, memory, 0));
  VK(vkMapMemory(own.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&own.words));
  return own;
}

// The buffers are at bindings 0 and 1, and the texture at binding 2.
static Bindings create_bindings(const Device *own, Way way, VkDescriptorImageInfo texture) {
  enum { COUNT = BUFFERS + 1 };
  VkDevice device = own->device;
  const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorType first = way == UNIFORM_ARRAY ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : storage;
  const uint32_t elements = way == ARRAY || way == UNIFORM_ARRAY ? 2 : 1;
  const VkDeviceSize second = way == SAME_BUFFER ? 0 : BYTES;
  VkDescriptorSetLayoutBinding slots[COUNT] = {{0, first, elements, VK_SHADER_STAGE_ALL},
                                               {1, storage, 1, VK_SHADER_STAGE_ALL},
                                               {2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL}};
  VkDescriptorSetLayoutCreateInfo set_layout_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                     .bindingCount = COUNT, .pBindings = slots};
  VkDescriptorSetLayout set_layout;
  VK(vkCreateDescriptorSetLayout(device, &set_layout_info, NULL, &set_layout));
  VkDescriptorPoolSize sizes[COUNT];
  for (int i = 0; i < COUNT; i++) sizes[i] = (VkDescriptorPoolSize){slots[i].descriptorType, slots[i].descriptorCount};
  VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                          .poolSizeCount = COUNT, .pPoolSizes = sizes};
  VkDescriptorPool pool;
  VK(vkCreateDescriptorPool(device, &pool_info, NULL, &pool));
  VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
                                          .descriptorSetCount = 1, .pSetLayouts = &set_layout};
  Bindings bindings;
  VK(vkAllocateDescriptorSets(device, &set_info, &bindings.set));
  for (uint32_t i = 0; i < COUNT; i++) {
    VkDescriptorBufferInfo ranges[2] = {{own->buffer, i == 0 ? 0 : second, BYTES}, {own->buffer, 256, 1024}};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = bindings.set, .dstBinding = i,
                                  .descriptorCount = slots[i].descriptorCount,
                                  .descriptorType = slots[i].descriptorType, .pBufferInfo = ranges,
                                  .pImageInfo = &texture};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
  }

  VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, sizeof bindings.address};
  VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                            .pSetLayouts = &set_layout, .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &range};
  VK(vkCreatePipelineLayout(device, &layout_info, NULL, &bindings.layout));
  VkBufferDeviceAddressInfo address_info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = own->buffer};
  bindings.address = vkGetBufferDeviceAddress(device, &address_info) + second;
  return bindings;
}

static void record_bindings(VkCommandBuffer commands, VkPipelineBindPoint point, const Bindings *bindings) {
  vkCmdBindDescriptorSets(commands, point, bindings->layout, 0, 1, &bindings->set, 0, NULL);
  vkCmdPushConstants(commands, bindings->layout, VK_SHADER_STAGE_ALL, 0, sizeof bindings->address, &bindings->address);
}

// Orders all that came before ahead of all that follows, the host's reads included.
static void record_barrier(VkCommandBuffer commands) {
  VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}
