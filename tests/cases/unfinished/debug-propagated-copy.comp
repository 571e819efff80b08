// glslang -V --target-env vulkan1.2 -gVS, then spvlab opt --copy-propagate-arrays
// Must: `copy` is gone, and a DebugValue says that it is what `table` holds.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) uniform Settings { uvec4 table[4]; };

void main() {
    uvec4 copy[4] = table;
    words[1] = copy[words[0] % 4u].x;
}
