REFRACT_LIBRARY([GLSLANG], [spirv glslang], [glslang-dev and spirv-tools])
