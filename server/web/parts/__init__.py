"""What pages are made of, besides charts and wording."""
