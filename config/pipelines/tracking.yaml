# Moving objects with lasting ids, and the largest one's place and speed as a signal.
max_width: 640
steps:
  tracks: MovingObjectTracker
  signal: TrackToSignal
  overlay: {use: Overlay, reads: [image, tracks, signal.count]}
publish: [tracks, signal, overlay]
