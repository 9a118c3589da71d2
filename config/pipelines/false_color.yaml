# A depth or thermal camera in colour, with a legend, and stretched to 0..1 for other steps to read.
steps:
  stretched: {use: FrameNormalizer, smoothing: 0.9}
  overlay: {use: FalseColor, reads: image}
publish: [stretched, overlay]
