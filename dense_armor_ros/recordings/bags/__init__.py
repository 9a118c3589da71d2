"""The files that bags are stored in, read in constant memory and as far as they are whole."""
