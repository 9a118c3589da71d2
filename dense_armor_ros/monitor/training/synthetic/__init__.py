"""Made-up faults and nuisances, played into normal work."""
