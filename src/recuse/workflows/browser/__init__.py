"""What a page shows of a run, and how a person's answers there are carried out."""
