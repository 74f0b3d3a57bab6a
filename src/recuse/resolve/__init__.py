"""Three versions in, a resolution out."""
