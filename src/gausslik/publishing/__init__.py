"""Turn the book into a website, notebooks and a PDF."""
