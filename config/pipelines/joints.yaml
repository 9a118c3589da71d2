# Poses and speeds that normal work does not have. It needs no camera.
learn_seconds: 30
steps:
  score: {use: OnlineRobustMahalanobis, reads: [joints, velocities]}
publish: [score]
