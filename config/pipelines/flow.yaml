# Optical flow at every pixel, and a mask of what moves once the camera's own motion is taken out.
max_width: 640
steps:
  flow: DenseFlow
  mask: {use: MotionMask, reads: image}
  energy: {use: MotionEnergy, reads: image}
  overlay: {use: Overlay, reads: [image, mask, flow]}
publish: [flow, mask, energy, overlay]
