"""Give each recorded answer its automatic mark."""
