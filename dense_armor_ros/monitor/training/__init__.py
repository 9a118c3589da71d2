"""From normal work to a calibrated model."""
