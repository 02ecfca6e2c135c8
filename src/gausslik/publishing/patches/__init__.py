"""What we change in other libraries, and why. pyproject.toml holds each to a tested release."""
