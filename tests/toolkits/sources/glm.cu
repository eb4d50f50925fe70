// from: 12.4
// library: glm
#include "put.cuh"
#include <cuda.h>
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
KERNEL {
  const glm::vec3 v(x, n, 2);
  const glm::vec4 moved = glm::inverse(glm::translate(glm::mat4(2), v)) * glm::vec4(v, 1);
  put(out, glm::length(v), glm::cross(v, glm::vec3(1, 0, 0)).z, moved.w, glm::clamp(v, 0.f, 3.f).y, glm::normalize(glm::quat(1, 2, 3, n)).w);
}
