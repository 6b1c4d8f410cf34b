// Dense linear algebra: vector kernels that depend on inlining and register allocation.
// flags: -I/usr/include/eigen3 -DNDEBUG -DEIGEN_DONT_PARALLELIZE
#include <Eigen/Dense>
#include <cstdio>
#include "workload.h"

int main(int argc, char** argv) {
  uint32_t state = 1;
  auto random = [&] { return next_random(&state) % 2001 / 1000.0 - 1; };
  for (int round = rounds(argc, argv); round > 0; round--) {
    Eigen::MatrixXd a = Eigen::MatrixXd::NullaryExpr(200, 200, random);
    Eigen::MatrixXd gram = a * a.transpose() + Eigen::MatrixXd::Identity(200, 200);
    Eigen::MatrixXd inverse = gram.partialPivLu().inverse();
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(gram);
    Eigen::MatrixXf single = a.cast<float>();
    Eigen::MatrixXf square = single * single;
    std::printf("%.4f %.3f %.0f\n", inverse.trace(), solver.eigenvalues().maxCoeff(), square.norm());
  }
}
