#include "gpu/invocation_counter.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "trilace/indices.h"

namespace trilace::bench {
namespace {

// Every vertex gets a place of its own in view, so that no stage can drop the draw.
constexpr const char* vertex_shader = R"(#version 330 core
void main() { gl_Position = vec4(sin(float(gl_VertexID)), cos(1.7 * float(gl_VertexID)), 0, 1); })";
constexpr const char* fragment_shader = R"(#version 330 core
out vec4 color;
void main() { color = vec4(1); })";

template <class Function>
Function egl_function(const char* name) {
  const auto function = reinterpret_cast<Function>(eglGetProcAddress(name));
  if (function == nullptr) throw std::runtime_error(std::string("EGL has no ") + name);
  return function;
}

std::vector<EGLDeviceEXT> devices_with_hardware_first() {
  std::array<EGLDeviceEXT, 32> found{};
  EGLint count = 0;
  egl_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(found.size(), found.data(), &count);
  const auto describe = egl_function<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
  std::vector<EGLDeviceEXT> devices;
  for (const bool wants_software : {false, true}) {
    std::copy_if(found.begin(), found.begin() + count, std::back_inserter(devices),
                 [&](EGLDeviceEXT device) {
                   const std::string_view extensions = describe(device, EGL_EXTENSIONS);
                   const bool is_software =
                       extensions.find("EGL_MESA_device_software") != std::string_view::npos;
                   return is_software == wants_software;
                 });
  }
  return devices;
}

bool has_extension(std::string_view name) {
  GLint count = 0;
  glGetIntegerv(GL_NUM_EXTENSIONS, &count);
  for (GLuint i = 0; i < static_cast<GLuint>(count); ++i) {
    if (name == reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, i))) return true;
  }
  return false;
}

bool make_context(EGLDisplay display) {
  constexpr std::array<EGLint, 5> attributes{EGL_CONTEXT_MAJOR_VERSION, 4,
                                             EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
  if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE) return false;
  eglBindAPI(EGL_OPENGL_API);
  EGLContext context =
      eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
  return context != EGL_NO_CONTEXT &&
         eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE &&
         has_extension("GL_ARB_pipeline_statistics_query");
}

void use_program() {
  const GLuint program = glCreateProgram();
  const auto attach = [&](GLenum stage, const char* source) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  };
  attach(GL_VERTEX_SHADER, vertex_shader);
  attach(GL_FRAGMENT_SHADER, fragment_shader);
  glLinkProgram(program);
  glUseProgram(program);
}

void bind_target_and_buffers() {
  constexpr GLsizei side = 4;
  GLuint name = 0;
  glGenFramebuffers(1, &name);
  glBindFramebuffer(GL_FRAMEBUFFER, name);
  glGenRenderbuffers(1, &name);
  glBindRenderbuffer(GL_RENDERBUFFER, name);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, side, side);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
  glViewport(0, 0, side, side);
  glGenVertexArrays(1, &name);
  glBindVertexArray(name);
  glGenBuffers(1, &name);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, name);
}

template <class Index>
void upload(std::span<const std::uint32_t> indices) {
  std::vector<Index> stored(indices.size());
  std::ranges::transform(indices, stored.begin(),
                         [](std::uint32_t index) { return static_cast<Index>(index); });
  glBufferData(GL_ELEMENT_ARRAY_BUFFER, static_cast<GLsizeiptr>(stored.size() * sizeof(Index)),
               stored.data(), GL_STATIC_DRAW);
}

}  // namespace

InvocationCounter::InvocationCounter() {
  for (EGLDeviceEXT device : devices_with_hardware_first()) {
    display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (make_context(display_)) {
      use_program();
      bind_target_and_buffers();
      return;
    }
    eglTerminate(display_);
  }
  throw std::runtime_error("no EGL device has OpenGL 4.3 with pipeline statistics queries");
}

InvocationCounter::~InvocationCounter() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display_);
}

std::string InvocationCounter::renderer() const {
  const auto text = [](GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); };
  return std::string(text(GL_RENDERER)) + ", OpenGL " + text(GL_VERSION);
}

std::uint64_t InvocationCounter::count(std::span<const std::uint32_t> indices, Topology topology,
                                       std::size_t vertex_count) const {
  const bool is_narrow = vertex_count <= restart_index_16;
  is_narrow ? upload<std::uint16_t>(indices) : upload<std::uint32_t>(indices);
  const bool is_strips = topology == Topology::strips;
  (is_strips ? glEnable : glDisable)(GL_PRIMITIVE_RESTART_FIXED_INDEX);

  GLuint query = 0;
  glGenQueries(1, &query);
  glBeginQuery(GL_VERTEX_SHADER_INVOCATIONS, query);
  glDrawElements(is_strips ? GL_TRIANGLE_STRIP : GL_TRIANGLES, static_cast<GLsizei>(indices.size()),
                 is_narrow ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT, nullptr);
  glEndQuery(GL_VERTEX_SHADER_INVOCATIONS);
  GLuint64 invocations = 0;
  glGetQueryObjectui64v(query, GL_QUERY_RESULT, &invocations);
  glDeleteQueries(1, &query);
  if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
    throw std::runtime_error("OpenGL error " + std::to_string(error));
  }
  return invocations;
}

}  // namespace trilace::bench
