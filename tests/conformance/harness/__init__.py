"""The judge: translates shader tests through the daemon, compiles the HLSL and plays it on Direct3D 11."""
