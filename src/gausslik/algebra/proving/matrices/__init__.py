"""Lines with matrices: proved for any size where possible, and otherwise at fixed sizes."""
