# Translates the example shaders into out/. After a change to a shader, or to a file that it includes,
# make redoes just that program. It is safe under make -j, and needs GNU make 4.3 for "&:".
SHADERS = ../shaders
REFRACT = refract
REFRACT_FLAGS = --model 5.0 -MD -MP

all: out/water.vert.hlsl out/water.frag.hlsl out/clouds.frag.hlsl out/particles.comp.hlsl

# Linked stages come from one command.
out/water.vert.hlsl out/water.frag.hlsl &: $(SHADERS)/water.vert $(SHADERS)/water.frag
	$(REFRACT) $(REFRACT_FLAGS) $(SHADERS)/water.vert $(SHADERS)/water.frag -o out/

out/%.hlsl: $(SHADERS)/%
	$(REFRACT) $(REFRACT_FLAGS) $< -o $@

clean:
	rm -rf out

.PHONY: all clean
-include $(wildcard out/*.d)
