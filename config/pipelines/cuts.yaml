# Frames that do not follow from the one before.
max_width: 320
steps:
  cut: {use: SceneChange, threshold: 0.5}
  overlay: {use: Overlay, reads: [image, cut]}
publish: [cut, overlay]
