"""Objects with lasting ids."""
