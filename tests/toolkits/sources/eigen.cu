// from: 12.6
// library: eigen3
#include "put.cuh"
#include <Eigen/Dense>
KERNEL {
  Eigen::Matrix3d m;
  m << x, 1, 0, 2, n, 1, 0, 3, 4;
  const Eigen::Vector3d v(1, x, n), w = m * v + v.cross(Eigen::Vector3d::UnitX());
  put(out, w.x(), w.z(), v.norm(), m.transpose().trace(), v.array().exp().sum(), Eigen::Vector4f::Ones().dot(Eigen::Vector4f::Constant(n)));
}
