"""Seeded random GLSL programs that can also be run in Python, which gives the values that Direct3D must produce."""
