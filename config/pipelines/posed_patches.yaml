# As patches.yaml, with a memory for each pose at which the robot stops. It judges only at those stops.
max_width: 320
learn_seconds: 30
steps:
  score: {use: PosedPatchMemory, reads: [image, joints], every_seconds: 0.5}
  overlay: {use: Overlay, reads: [image, score.mask, score]}
publish: [score, score.heat, overlay]
