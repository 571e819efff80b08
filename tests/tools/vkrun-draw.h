// Draws to 4 by 2 pixels, and copies the attachments to the words after the buffers.
//
// The vertex attribute, a uvec4, and the texture's levels both come from the end of the first buffer.

enum { WIDTH = 4, HEIGHT = 2, PIXELS = WIDTH * HEIGHT, COLORS = 3, TEXEL_BYTES = 16 };
enum { ATTACHMENT_WORDS = PIXELS * (4 * COLORS + 1) };
enum { TEXTURE_SIZE = 4, LEVELS = 3, TEXTURE_OFFSET = BYTES - 512 };
enum { ATTRIBUTE_OFFSET = TEXTURE_OFFSET - PIXELS * TEXEL_BYTES };

// The colour attachments, then depth.
static const VkFormat FORMATS[COLORS + 1] = {VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R32G32B32A32_SINT,
                                             VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_D32_SFLOAT};

typedef struct {
  VkImage image;
  VkImageView view;
  VkImageSubresourceRange range;
} Image;

typedef struct {
  Image attachments[COLORS + 1], texture;
  VkSampler sampler;
} Images;

static Image create_image(VkDevice device, VkFormat format, VkExtent3D extent, uint32_t levels, VkImageUsageFlags usage) {
  Image own = {.range = {format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
                         .levelCount = levels, .layerCount = 1}};
  VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
                            .extent = extent, .mipLevels = levels, .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT,
                            .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VK(vkCreateImage(device, &info, NULL, &own.image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, own.image, &needs);
  VK(vkBindImageMemory(device, own.image, allocate(device, needs.size), 0));
  VkImageViewCreateInfo view_info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = own.image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format, .subresourceRange = own.range};
  VK(vkCreateImageView(device, &view_info, NULL, &own.view));
  return own;
}

static Images create_images(VkDevice device) {
  Images images;
  for (int i = 0; i <= COLORS; i++) {
    VkImageUsageFlags usage =
        i < COLORS ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    images.attachments[i] = create_image(device, FORMATS[i], (VkExtent3D){WIDTH, HEIGHT, 1}, 1, usage);
  }
  images.texture = create_image(device, VK_FORMAT_R32G32B32A32_UINT, (VkExtent3D){TEXTURE_SIZE, TEXTURE_SIZE, 1},
                                LEVELS, VK_IMAGE_USAGE_SAMPLED_BIT);
  // The defaults take the nearest texel of the nearest level, and repeat.
  VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = LEVELS};
  VK(vkCreateSampler(device, &info, NULL, &images.sampler));
  return images;
}

static VkPipeline create_graphics_pipeline(VkDevice device, VkPipelineLayout layout,
                                           const VkPipelineShaderStageCreateInfo stages[2], int has_points) {
  VkVertexInputBindingDescription binding = {0, TEXEL_BYTES};
  VkVertexInputAttributeDescription attribute = {.format = VK_FORMAT_R32G32B32A32_UINT};
  VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                .vertexBindingDescriptionCount = 1, &binding, 1, &attribute};
  VkPipelineInputAssemblyStateCreateInfo assembly = {
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = has_points ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkViewport viewport = {0, 0, WIDTH, HEIGHT, 0, 1};
  VkRect2D scissor = {.extent = {WIDTH, HEIGHT}};
  VkPipelineViewportStateCreateInfo view = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                            .viewportCount = 1, &viewport, 1, &scissor};
  VkPipelineRasterizationStateCreateInfo raster = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                   .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                  .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo depth = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                 .depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE,
                                                 .depthCompareOp = VK_COMPARE_OP_ALWAYS};
  VkPipelineColorBlendAttachmentState writes[COLORS] = {0};
  for (int i = 0; i < COLORS; i++) writes[i].colorWriteMask = 0xf;
  VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                               .attachmentCount = COLORS, writes};
  VkPipelineRenderingCreateInfo formats = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                           .colorAttachmentCount = COLORS, FORMATS, FORMATS[COLORS]};
  VkGraphicsPipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &formats, .stageCount = 2, .pStages = stages,
      .pVertexInputState = &input, .pInputAssemblyState = &assembly, .pViewportState = &view,
      .pRasterizationState = &raster, .pMultisampleState = &samples, .pDepthStencilState = &depth,
      .pColorBlendState = &blend, .layout = layout};
  VkPipeline pipeline;
  VK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  return pipeline;
}

// Forgets an image's contents, and gives it the one layout that serves every use.
static void record_reset(VkCommandBuffer commands, const Image *own) {
  VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                  .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = own->image,
                                  .subresourceRange = own->range};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
                       NULL, 1, &barrier);
}

static void record_upload(VkCommandBuffer commands, VkBuffer buffer, const Image *texture) {
  record_reset(commands, texture);
  VkDeviceSize offset = TEXTURE_OFFSET;
  for (uint32_t level = 0, size = TEXTURE_SIZE; level < LEVELS; level++, size /= 2) {
    VkBufferImageCopy copy = {offset, .imageSubresource = {texture->range.aspectMask, level, 0, 1},
                              .imageExtent = {size, size, 1}};
    vkCmdCopyBufferToImage(commands, buffer, texture->image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    offset += size * size * TEXEL_BYTES;
  }
  record_barrier(commands);
}

// A point for each pixel, or one triangle. Attachments start as zeros.
static void record_draw(VkCommandBuffer commands, VkBuffer buffer, const Images *images, int has_points) {
  VkRenderingAttachmentInfo attachments[COLORS + 1];
  for (int i = 0; i <= COLORS; i++) {
    record_reset(commands, &images->attachments[i]);
    attachments[i] = (VkRenderingAttachmentInfo){VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                                 .imageView = images->attachments[i].view,
                                                 .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                 .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
  }
  record_upload(commands, buffer, &images->texture);
  VkRenderingInfo rendering = {VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea.extent = {WIDTH, HEIGHT}, .layerCount = 1,
                               .colorAttachmentCount = COLORS, attachments, &attachments[COLORS]};
  vkCmdBeginRendering(commands, &rendering);
  vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &(VkDeviceSize){ATTRIBUTE_OFFSET});
  vkCmdDraw(commands, has_points ? PIXELS : 3, 1, 0, 0);
  vkCmdEndRendering(commands);
  record_barrier(commands);
  for (int i = 0; i <= COLORS; i++) {
    const Image *own = &images->attachments[i];
    VkBufferImageCopy copy = {BYTES * BUFFERS + i * PIXELS * TEXEL_BYTES,
                              .imageSubresource = {own->range.aspectMask, 0, 0, 1}, .imageExtent = {WIDTH, HEIGHT, 1}};
    vkCmdCopyImageToBuffer(commands, own->image, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &copy);
  }
}
