max_width: 80
steps:
  words: BagOfVisualWords
  scenes: {use: OnlineKMeans, k: 2}
  offset: {use: Registration, reads: image}
  palette: {use: ColorPalette, reads: image}
  patches: {use: PatchMemory, reads: image, every_seconds: 1}
  posed: {use: PosedPatchMemory, reads: [image, joints], every_seconds: 1}
  features: {use: FrameFeatures, reads: image}
  projected: {use: RandomProjection, k: 4, reads: features.hog_*}
  reduced: {use: IncrementalPCA, k: 2}
  score: {use: OnlineRobustMahalanobis, reads: [reduced, features.mean]}
publish: [words, scenes, offset, palette, patches, posed, score]
