# The frame as shares of learned textures, and its distance from each of four typical frames.
max_width: 160
learn_seconds: 30
steps:
  words: {use: BagOfVisualWords, n_words: 8}
  scenes: {use: OnlineKMeans, k: 4}
  overlay: {use: Overlay, reads: [image, scenes]}
publish: [words, scenes, overlay]
