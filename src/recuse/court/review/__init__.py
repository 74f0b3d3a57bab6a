"""The code that a review or a sweep shows to models, and how their claims are located and verified."""
