# The scene in its eight usual colours, and each pixel's distance from them.
max_width: 320
learn_seconds: 10
steps:
  palette: {use: ColorPalette, k: 8}
  overlay: {use: FalseColor, reads: palette.distance, limits: [0, 0.5], colormap: inferno}
publish: [palette, palette.distance, overlay]
