# The angle at the second of three points, and the distance between the outer two.
# Here the points are bright markers, the largest first. For a pose estimator's or a motion capture's
# PoseArray, drop the step `markers` and give `points` the setting `reads: landmarks`.
max_width: 640
steps:
  markers: {use: orientations, bright: true, area: [12, .inf]}
  points: LandmarkCleaner
  limb: {use: Kinematics, angles: [[0, 1, 2]], distances: [[0, 2]]}
  overlay: {use: Overlay, reads: [image, points, limb.angle_*]}
publish: [points, limb, overlay]
