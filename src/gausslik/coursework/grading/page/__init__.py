"""The page on which an instructor marks by hand: `gausslik mark`."""
