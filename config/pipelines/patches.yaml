# Patches that look like none seen at their place during normal work. For a fixed camera.
max_width: 320
learn_seconds: 30
steps:
  patches: PatchFeatures
  score: {use: PatchMemory, reads: image}
  overlay: {use: Overlay, reads: [image, score.mask, score]}
publish: [patches, score, score.heat, score.mask, overlay]
