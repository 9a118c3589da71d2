# Each frame with the joint positions that it shows, and the seconds by which the picture trails the joints.
max_width: 320
steps:
  fusion: FrameJointFusion
  overlay: {use: Overlay, reads: [image, fusion.lag, fusion.*_motion]}
publish: [fusion, fusion.lag, overlay]
