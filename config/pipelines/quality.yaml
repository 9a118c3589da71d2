# Sharpness, exposure, noise, a covered lens, a repeated frame. Shrinking would hide blur and noise.
steps:
  quality: FrameQuality
  window: {use: FrameWindow, reads: image, n: 30}
  trend: {use: FeatureToSignal, reads: quality, keys: [exposure]}
  overlay: {use: Overlay, reads: [image, quality.sharpness, trend]}
publish: [quality, window, trend, overlay]
