"""What the tests share: real repositories, scripted models, and local servers."""
