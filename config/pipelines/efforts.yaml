# Efforts that the pose, the speed and the acceleration do not explain: a contact, a load, friction.
learn_seconds: 30
steps:
  motion: {use: FeatureToSignal, reads: velocities}
  score: {use: OnlineRobustMahalanobis, reads: [efforts, joints, motion]}
publish: [score]
