# How unusual is this frame? Edges, light and flow, reduced to a few numbers and compared with the usual ones.
max_width: 160
learn_seconds: 30
steps:
  features: FrameFeatures
  projected: {use: RandomProjection, k: 64}
  reduced: {use: IncrementalPCA, k: 16, with_error: true}
  score: OnlineRobustMahalanobis
  overlay: {use: Overlay, reads: [image, score]}
publish: [features, reduced, score, overlay]
