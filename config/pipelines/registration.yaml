# How the camera has moved since the last frame and since the first, and what differs once that is undone.
max_width: 640
steps:
  shake: GlobalMotion
  offset: {use: Registration, reads: image}
  steady: {use: Stabilizer, reads: image}
  difference: DifferenceImage
  overlay: {use: Overlay, reads: [steady, offset]}
publish: [shake, offset, difference, overlay]
