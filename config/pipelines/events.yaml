# Changes of brightness as a fading picture. Here they are made from an ordinary camera's frames.
# For an event camera's PointCloud2, give `frame` the settings `reads: events` and `size: [WIDTH, HEIGHT]`.
max_width: 320
steps:
  frame: {use: EventFrame, decay_s: 0.1}
  overlay: {use: FalseColor, limits: [-2, 2], colormap: viridis}
publish: [frame, overlay]
