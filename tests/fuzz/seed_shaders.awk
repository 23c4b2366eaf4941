# Writes each shader of some .shader_test files into `folder`, as an input for the translate harness.
BEGIN {
    stages["[vertex shader]"] = "vert"
    stages["[tessellation control shader]"] = "tesc&patch_vertices=3"
    stages["[tessellation evaluation shader]"] = "tese&patch_vertices=3"
    stages["[geometry shader]"] = "geom"
    stages["[fragment shader]"] = "frag"
    stages["[compute shader]"] = "comp"
}
NR == 1 || /^\[require\]/ { version = "auto" }
/^GLSL (ES )?>= [0-9]\.[0-9]0$/ { version = $NF; sub(/\./, "", version) }
/^\[/ {
    if (file) close(file)
    file = $0 in stages ? folder "/seed" ++count : ""
    if (file) print "stage=" stages[$0] "&default_version=" version >file
    next
}
file { print >file }
