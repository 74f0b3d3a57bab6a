"""The only package that runs git. `writer` alone changes the work tree, the index and refs."""
