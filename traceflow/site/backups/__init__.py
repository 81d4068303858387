"""A whole installation in one file: the database, the stored files and the secret key."""
