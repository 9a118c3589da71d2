# The centre and principal axes of each shape that stands out from its ground.
max_width: 640
steps:
  axes: {use: orientations, area: [100, 100000]}
  overlay: {use: Overlay, reads: [image, axes]}
publish: [axes, overlay]
