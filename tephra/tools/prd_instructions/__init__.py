"""The guide to writing a product requirements document, and `append-string`, which uses it."""
