// Times the peers of a miss, in this process. For each path on standard input it prints the seconds that glslang takes
// to parse, link and write SPIR-V, and those that SPIRV-Cross then takes to write HLSL; 0 where one refuses.
#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv_cross/spirv_cross_c.h>

namespace
{

// Without it glslang refuses every three.js shader, and WebGL 1's global initialisers.
const char PREAMBLE[] = "#define average average_\n"
                        "#extension GL_EXT_shader_non_constant_global_initializers : enable\n";

bool to_spirv(const char *source, EShLanguage stage, std::vector<unsigned> &words)
{
    glslang::TShader shader(stage);
    glslang::TProgram program;
    shader.setStrings(&source, 1);
    shader.setPreamble(PREAMBLE);
    program.addShader(&shader);
    if (!shader.parse(GetDefaultResources(), 100, false, EShMsgDefault) || !program.link(EShMsgDefault))
        return false;
    glslang::GlslangToSpv(*program.getIntermediate(stage), words);
    words[1] = 0x10000; // outside SPIR-V's rules glslang leaves the version 0
    return true;
}

bool to_hlsl(const std::vector<unsigned> &words)
{
    spvc_context context;
    spvc_parsed_ir module;
    spvc_compiler compiler;
    spvc_compiler_options options;
    const char *hlsl;
    if (spvc_context_create(&context))
        return false;
    bool failed =
        spvc_context_parse_spirv(context, words.data(), words.size(), &module) ||
        spvc_context_create_compiler(context, SPVC_BACKEND_HLSL, module, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) ||
        spvc_compiler_create_compiler_options(compiler, &options) ||
        spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 50) ||
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_HLSL_POINT_SIZE_COMPAT, SPVC_TRUE) ||
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_HLSL_POINT_COORD_COMPAT, SPVC_TRUE) ||
        spvc_compiler_install_compiler_options(compiler, options) || spvc_compiler_compile(compiler, &hlsl);
    spvc_context_destroy(context);
    return !failed;
}

template <typename Step> double seconds_for(Step step)
{
    const auto start = std::chrono::steady_clock::now();
    return step() ? std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() : 0;
}

} // namespace

int main()
{
    glslang::InitializeProcess();
    for (std::string path; std::getline(std::cin, path);) {
        std::ostringstream contents;
        contents << std::ifstream(path).rdbuf();
        const std::string source = contents.str();
        const EShLanguage stage = path.substr(path.rfind('.')) == ".vert" ? EShLangVertex : EShLangFragment;
        std::vector<unsigned> words;
        const double front = seconds_for([&] { return to_spirv(source.c_str(), stage, words); });
        const double back = seconds_for([&] { return front > 0 && to_hlsl(words); });
        std::cout << front << ' ' << back << std::endl;
    }
}
