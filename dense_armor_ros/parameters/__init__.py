"""One definition of each setting, for nodes, options and docs."""
